// Package api is what every operation of DynamoDB's protocol has in common: reading
// a request's members, naming resources, and the service's words for each error.
package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Operation answers one call, with a reply for encoding/json.
type Operation func(*Call) (any, error)

// Empty is the reply of an operation that has nothing to say.
type Empty struct{}

// Call is one request on its way.
type Call struct {
	Context   context.Context
	Engine    *engine.Engine
	Operation string
	Region    string // from the request's signature
	Host      string // as the client named this server
	Body      Object

	// The operation fills these.
	Table, Index string // the first that it used, for the log
	Usage        capacity.Usage
	LoseReply    bool // whether the connection is to be dropped, though the work is done
}

// Describe returns a table that a call on items names.
func (c *Call) Describe(table string) (*schema.Table, error) {
	c.Table = cmp.Or(c.Table, table)
	return c.Engine.Describe(c.Context, table)
}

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

// Item is an item that encodes as DynamoDB JSON.
type Item value.Item

// MarshalJSON implements json.Marshaler.
func (it Item) MarshalJSON() ([]byte, error) {
	return itemjson.AppendTypedItem(make([]byte, 0, 2*len(it)+16), value.Item(it)), nil
}

// Items is a list of items that encodes as DynamoDB JSON, and as [] if it is empty.
type Items []value.Item

// MarshalJSON implements json.Marshaler.
func (items Items) MarshalJSON() ([]byte, error) {
	encoded := []byte{'['}
	for i, item := range items {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = itemjson.AppendTypedItem(encoded, item)
	}
	return append(encoded, ']'), nil
}

// Seconds is a time as the protocol writes it.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
