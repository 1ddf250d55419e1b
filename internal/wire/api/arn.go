package api

import (
	"strings"

	"github.com/keyql/keyql/internal/rules/fault"
)

// Account stands in every ARN, since clients do not send theirs.
const Account = "000000000000"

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

// SplitARN undoes ARN, whatever the region and the account.
func SplitARN(arn string) (table, suffix string, ok bool) {
	if !strings.HasPrefix(arn, "arn:") {
		return "", "", false
	}
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[2] != "dynamodb" {
		return "", "", false
	}
	resource, ok := strings.CutPrefix(parts[5], "table/")
	table, _, _ = strings.Cut(resource, "/")
	return table, resource[len(table):], ok && table != ""
}
