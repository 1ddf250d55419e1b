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
		w = readWrite(request, kind.verb, expression.AllowSpares)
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

func (s *Service) transactWriteItems(c *api.Call) (any, error) {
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
	if err := s.writeAtOnce(c, token, writes); err != nil {
		return nil, err
	}
	batch := transactionOf(writes)
	return &transactWriteReply{report.consumedByAll(c, tablesOf(writes)), report.collectionsOf(c, batch.Writes)}, nil
}

// resolveInTransaction tells a key of the wrong shape, which cancels the transaction, from what refuses the whole request.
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

// writeAtOnce makes writes that have been resolved as one transaction, unless one with the token has been made.
func (s *Service) writeAtOnce(c *api.Call, token clientToken, writes []write) error {
	tables := tablesOf(writes)
	defer func() {
		for i, w := range writes {
			if slices.Index(tables, w.Table) == i {
				w.record(c)
			}
		}
	}()
	if _, err := injectFault(c, callKind{writes: true, transaction: true}, tables[0], len(writes)); err != nil {
		return cancelledByThrottle(c, err, tables)
	}
	replayed, err := s.tokens.claim(token, c.Engine.Now())
	if err != nil || replayed != nil {
		c.Usage = slices.Clone(replayed)
		return err
	}
	var replayCost capacity.Usage
	defer func() { s.tokens.settle(token, c.Engine.Now(), replayCost) }()
	outcomes, err := c.Engine.Write(c.Context, transactionOf(writes), &c.Usage)
	if err != nil {
		return cancellation(c, err, writes, outcomes)
	}
	for i, outcome := range outcomes {
		size := max(outcome.Old.Size(), outcome.New.Size())
		replayCost.Add(capacity.Units{Table: tables[i].Name, Read: capacity.ReadUnits(size, capacity.Transactional)})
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
