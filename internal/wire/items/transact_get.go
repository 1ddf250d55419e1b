package items

import (
	"cmp"
	"errors"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
)

type itemResponse struct {
	Item *api.Item `json:",omitempty"`
}

type transactGetReply struct {
	Responses        []itemResponse
	ConsumedCapacity []*consumedCapacity `json:",omitempty"`
}

func transactGetItems(c *api.Call) (any, error) {
	report := readReporting(c.Body)
	var gets []get
	for _, action := range actions(c.Body, "TransactItems", backend.MaxTransactionWrites) {
		action.Require("Get")
		if action.Has("Get") {
			gets = append(gets, readGet(action.Object("Get"), expression.AllowSpares))
		}
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	failures := make([]*api.Error, len(gets))
	for i := range gets {
		switch err := gets[i].resolve(c); {
		case errors.Is(err, errKeyMismatch):
			failures[i] = errKeyMismatch
		case err != nil:
			return nil, err
		}
	}
	if cmp.Or(failures...) != nil {
		return nil, api.Cancellation(failures)
	}
	reply, err := getAtOnce(c, gets, report)
	if err != nil {
		return nil, err
	}
	// Unlike GetItem, this call answers for an item that has none of the attributes as for a missing one.
	for i, response := range reply.Responses {
		if response.Item != nil && *response.Item == "" {
			reply.Responses[i].Item = nil
		}
	}
	return reply, nil
}

// getAtOnce reads gets that have been resolved, at one moment.
func getAtOnce(c *api.Call, gets []get, report reporting) (*transactGetReply, error) {
	request := backend.Get{Transaction: true}
	var tables []*schema.Table
	seen := map[itemKey]bool{}
	for _, g := range gets {
		if seen[itemKey{g.tableName, g.key}] {
			return nil, fault.Cause{Reason: fault.TransactionRepeatsItem, Owner: g.Table.Owner(nil), Value: g.key}.Err()
		}
		seen[itemKey{g.tableName, g.key}] = true
		request.Lookups = append(request.Lookups, g.Lookup)
		tables = append(tables, g.Table)
	}
	found := map[string]int{} // by table
	defer func() {
		for i, g := range gets {
			if slices.Index(tables, g.Table) == i {
				g.record(c, found[g.tableName])
			}
		}
	}()
	if _, err := injectFault(c, callKind{transaction: true}, tables[0], len(gets)); err != nil {
		return nil, cancelledByThrottle(c, err, tables)
	}
	var page backend.Page
	if err := c.Engine.Get(c.Context, &request, &page, &c.Usage); err != nil {
		return nil, cancelledByThrottle(c, err, tables)
	}
	reply, bytes := &transactGetReply{ConsumedCapacity: report.consumedByAll(c, tables)}, 0
	for i, item := range page.Items {
		reply.Responses = append(reply.Responses, itemResponse{gets[i].projected(item)})
		found[gets[i].tableName] += min(1, len(item))
		bytes += item.Size()
	}
	if bytes > backend.MaxTransactionBytes {
		return nil, fault.Cause{Reason: fault.TransactionTooLarge, Limit: backend.MaxTransactionBytes, Actual: int64(bytes)}.Err()
	}
	return reply, nil
}

// cancelledByThrottle turns a budget that has run out into a cancellation by the first action on its table.
func cancelledByThrottle(c *api.Call, err error, tables []*schema.Table) error {
	if !fault.Is(err, fault.Throttled) {
		return err
	}
	failures := make([]*api.Error, len(tables))
	failures[slices.IndexFunc(tables, func(t *schema.Table) bool { return t.Name == fault.Of(err).Owner.Table })] = c.Explain(err)
	return api.Cancellation(failures)
}
