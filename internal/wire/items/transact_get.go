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

func transactGetItems(c *api.Call) (api.Task, error) {
	report := readReporting(c.Body)
	var gets []get
	for _, action := range actions(c.Body, "TransactItems", backend.MaxTransactionWrites) {
		action.Require("Get")
		if action.Has("Get") {
			gets = append(gets, readGet(action.Object("Get"), expression.AllowUnused))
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
	return newTransactGet(gets, report)
}

// transactGetTask reads items at one moment, for TransactGetItems or ExecuteTransaction.
type transactGetTask struct {
	gets   []get
	tables []*schema.Table // one for each get
	report reporting
	page   backend.Page // what it has read
}

// newTransactGet takes gets that have been resolved.
func newTransactGet(gets []get, report reporting) (api.Task, error) {
	t := &transactGetTask{gets: gets, tables: make([]*schema.Table, len(gets)), report: report}
	seen := map[itemKey]bool{}
	for i, g := range gets {
		if seen[itemKey{g.tableName, g.key}] {
			return nil, fault.Cause{Reason: fault.TransactionRepeatsItem, Owner: g.Table.Owner(nil), Value: g.key}.Err()
		}
		seen[itemKey{g.tableName, g.key}] = true
		t.tables[i] = g.Table
	}
	return t, nil
}

func (t *transactGetTask) Scope() api.Scope {
	return api.Scope{Grouping: api.Transaction, Table: t.tables[0], Actions: len(t.gets)}
}

func (t *transactGetTask) Run(c *api.Call, _ api.Allowance) (any, error) {
	request := backend.Get{Transaction: true}
	for _, g := range t.gets {
		request.Lookups = append(request.Lookups, g.Lookup)
	}
	if err := c.Engine.Get(c.Context, &request, &t.page, &c.Usage); err != nil {
		t.page = backend.Page{}
		return nil, cancelledByThrottle(c, err, t.tables)
	}
	reply, bytes := &transactGetReply{ConsumedCapacity: t.report.consumedByAll(c, t.tables)}, 0
	for i, item := range t.page.Items {
		shown := t.gets[i].projected(t.gets[i].deliver(c, item))
		// Unlike GetItem, TransactGetItems answers for an item that has none of the attributes as for a missing one.
		if shown != nil && *shown == "" && t.gets[i].statement == nil {
			shown = nil
		}
		reply.Responses = append(reply.Responses, itemResponse{shown})
		bytes += item.Size()
	}
	if bytes > backend.MaxTransactionBytes {
		return nil, fault.Cause{
			Reason: fault.TransactionTooLarge,
			Limit:  backend.MaxTransactionBytes,
			Actual: int64(bytes),
		}.Err()
	}
	return reply, nil
}

func (t *transactGetTask) RecordTraffic(c *api.Call) {
	found := map[string]int{} // by table
	for i, item := range t.page.Items {
		found[t.gets[i].tableName] += min(1, len(item))
	}
	observeTransaction(c, t.gets[0].record(c, found[t.gets[0].tableName]), t.gets)
	for i, g := range t.gets {
		if i > 0 && slices.Index(t.tables, g.Table) == i {
			g.record(c, found[g.tableName])
		}
	}
}

// cancelledByThrottle turns a budget that has run out into a cancellation by the first action on its table.
func cancelledByThrottle(c *api.Call, err error, tables []*schema.Table) error {
	if !fault.Is(err, fault.Throttled) {
		return err
	}
	failures := make([]*api.Error, len(tables))
	first := slices.IndexFunc(tables, func(t *schema.Table) bool { return t.Name == fault.Of(err).Owner.Table })
	failures[first] = c.Explain(err)
	return api.Cancellation(failures)
}
