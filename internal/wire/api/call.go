// Package api is what every operation of DynamoDB's protocol has in common: reading
// a request's members, naming resources, and the service's words for each error.
package api

import (
	"cmp"
	"context"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
)

// Call is one request on its way.
type Call struct {
	Context   context.Context
	Engine    *engine.Engine
	Operation string
	Region    string // from the request's signature
	Host      string // as the client named this server
	Body      Object
	Encounter *hazard.Encounter // nil unless it may meet a fault, or a hunt is listening

	// The operation fills these.
	Table, Index string // the first that it used, for the log
	Usage        capacity.Usage
	LoseReply    bool // whether the connection is to be dropped, though the work is done
	// Invalid is set once the call has been answered with a ValidationException.
	Invalid bool
}

// Describe returns a table that a call on items names.
func (c *Call) Describe(table string) (*schema.Table, error) {
	c.Table = cmp.Or(c.Table, table)
	return c.Engine.Describe(c.Context, table)
}

// WithUsage returns a copy of the call that has spent so much, for a part of it that is counted by itself.
func (c *Call) WithUsage(usage capacity.Usage) *Call {
	part := *c
	part.Usage = usage
	return &part
}
