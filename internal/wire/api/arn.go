package api

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/keyql/keyql/internal/fault"
)

// Account stands in every ARN, since clients do not send theirs. It is not all zeros, which tests use for a stranger's.
const Account = "123456789012"

// ARN returns the name of a table or, with a suffix such as /index/X, of a part of it.
func (c *Call) ARN(table, suffix string) string {
	return "arn:aws:dynamodb:" + c.Region + ":" + Account + ":table/" + table + suffix
}

// ARNOf returns the name of a table or an index.
func (c *Call) ARNOf(owner fault.Owner) string {
	if owner.Index == "" {
		return c.ARN(owner.Table, "")
	}
	return c.ARN(owner.Table, "/index/"+owner.Index)
}

// StreamARN returns the name of one of a table's streams.
func (c *Call) StreamARN(table, label string) string { return c.ARN(table, "/stream/"+label) }

// AccountOf returns the account that an ARN names, if any.
func AccountOf(name string) string {
	parsed, _ := arn.Parse(name) // what is no ARN names none
	return parsed.AccountID
}

// SplitARN undoes ARN, whatever the region and the account.
func SplitARN(name string) (table, suffix string, ok bool) {
	if !arn.IsARN(name) { // as most names are not, spare them the cost of an error
		return "", "", false
	}
	parsed, err := arn.Parse(name)
	if err != nil || parsed.Service != "dynamodb" {
		return "", "", false
	}
	resource, ok := strings.CutPrefix(parsed.Resource, "table/")
	table, _, _ = strings.Cut(resource, "/")
	return table, resource[len(table):], ok && table != ""
}
