package items

import (
	"cmp"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
)

// actionKinds are the members of which an action has one.
var actionKinds = []struct {
	member, required string
	verb             backend.Verb
}{
	{"ConditionCheck", "ConditionExpression", backend.Check},
	{"Put", "", backend.Put},
	{"Delete", "", backend.Delete},
	{"Update", "UpdateExpression", backend.Update},
}

func readAction(action api.Object) (w write) {
	kinds := 0
	for _, kind := range actionKinds {
		if !action.Has(kind.member) {
			continue
		}
		kinds++
		request := action.Object(kind.member)
		if kind.required != "" {
			request.Require(kind.required)
		}
		w = readWrite(request, kind.verb, expression.AllowUnused)
		w.tableName = request.TableName()
	}
	if kinds != 1 {
		action.Refuse(api.Validation("TransactItems can only contain one of Check, Put, Update or Delete"))
	}
	return w
}

type transactWriteReply struct {
	ConsumedCapacity      []*consumedCapacity            `json:",omitempty"`
	ItemCollectionMetrics map[string][]collectionMetrics `json:",omitempty"`
}

func (s *Service) transactWriteItems(c *api.Call) (api.Task, error) {
	report, token := readReporting(c.Body), readToken(c)
	var writes []write
	for _, action := range actions(c.Body, "TransactItems", backend.MaxTransactionWrites) {
		writes = append(writes, readAction(action))
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	failures := make([]*api.Error, len(writes))
	for i := range writes {
		var err error
		failures[i], err = writes[i].resolveInTransaction(c)
		if err != nil {
			return nil, err
		}
	}
	if cmp.Or(failures...) != nil {
		return nil, api.Cancellation(failures)
	}
	return s.newTransactWrite(writes, token, report), nil
}

// resolveInTransaction tells a key of the wrong shape, which cancels the transaction, from what refuses the
// whole request.
func (w *write) resolveInTransaction(c *api.Call) (failure *api.Error, err error) {
	err = w.resolve(c)
	if err == nil {
		err = w.CheckItem()
	}
	if errors.Is(err, errKeyMismatch) || fault.Is(err, fault.KeyType) || fault.Is(err, fault.KeyMissing) {
		return c.Explain(err), nil
	}
	return nil, err
}

func transactionOf(writes []write) *backend.Batch {
	batch := &backend.Batch{Mode: backend.Transaction}
	for _, w := range writes {
		batch.Writes = append(batch.Writes, w.Write)
	}
	return batch
}

func tablesOf(writes []write) []*schema.Table {
	tables := make([]*schema.Table, len(writes))
	for i, w := range writes {
		tables[i] = w.Table
	}
	return tables
}

// transactWriteTask makes writes as one transaction, for TransactWriteItems or ExecuteTransaction.
type transactWriteTask struct {
	writes []write
	tables []*schema.Table // one for each write
	report reporting
	token  clientToken
	tokens *tokens
}

// newTransactWrite takes writes that have been resolved.
func (s *Service) newTransactWrite(writes []write, token clientToken, report reporting) *transactWriteTask {
	return &transactWriteTask{writes: writes, tables: tablesOf(writes), report: report, token: token, tokens: &s.tokens}
}

func (t *transactWriteTask) Scope() api.Scope {
	return api.Scope{Grouping: api.Transaction, Writes: true, Table: t.tables[0], Actions: len(t.writes)}
}

func (t *transactWriteTask) Run(c *api.Call, _ api.Allowance) (any, error) {
	request := transactionOf(t.writes)
	if err := t.commit(c, request); err != nil {
		return nil, err
	}
	return &transactWriteReply{t.report.consumedByAll(c, t.tables), t.report.collectionsOf(c, request.Writes)}, nil
}

func (t *transactWriteTask) RecordTraffic(c *api.Call) {
	observeTransaction(c, t.writes[0].record(c), t.writes)
	for i, w := range t.writes {
		if i > 0 && slices.Index(t.tables, w.Table) == i {
			w.record(c)
		}
	}
}

// commit makes the transaction, unless one with its token has been made.
func (t *transactWriteTask) commit(c *api.Call, request *backend.Batch) error {
	replayed, err := t.tokens.claim(t.token, c.Engine.Now())
	if err != nil || replayed != nil {
		c.Usage = slices.Clone(replayed)
		return err
	}
	var replayCost capacity.Usage
	defer func() { t.tokens.settle(t.token, c.Engine.Now(), replayCost) }()
	for i := range t.writes {
		t.writes[i].clearExpired(c)
	}
	outcomes, err := c.Engine.Write(c.Context, request, &c.Usage)
	if err != nil {
		return cancellation(c, err, t.writes, outcomes)
	}
	for i, outcome := range outcomes {
		t.writes[i].existed = outcome.Old != ""
		t.writes[i].judge(c, &outcomes[i], t.writes)
		if !t.token.isGiven() {
			t.writes[i].exposeToRetry(c.Encounter, &outcomes[i])
		}
		size := max(outcome.Old.Size(), outcome.New.Size())
		replayCost.Add(capacity.Units{Table: t.tables[i].Name, Read: capacity.ReadUnits(size, capacity.Transactional)})
	}
	return nil
}

// mayGrow reports whether the write may add to the collection that is full.
func (w *write) mayGrow(full *fault.Cause) bool {
	adds := w.Verb == backend.Put || w.Verb == backend.Update
	return adds && w.Table.Name == full.Owner.Table && full.Value == w.Table.Key.PartitionOf(w.Item)
}

func cancellation(c *api.Call, err error, writes []write, outcomes []backend.Outcome) error {
	failures := make([]*api.Error, len(writes))
	for i, outcome := range outcomes {
		if outcome.Status == backend.Failed {
			failures[i] = writes[i].failure(c, outcome)
		}
	}
	if fault.Is(err, fault.CollectionFull) {
		full := fault.Of(err)
		failures[slices.IndexFunc(writes, func(w write) bool { return w.mayGrow(full) })] = c.Explain(err)
	}
	if cmp.Or(failures...) == nil || fault.Is(err, fault.Throttled) || errors.Is(err, diag.IO) {
		return cancelledByThrottle(c, err, tablesOf(writes))
	}
	return api.Cancellation(failures)
}
