package items

import (
	"encoding/json"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// batchedWrite is one request of a BatchWriteItem.
type batchedWrite struct {
	write
	tableAsGiven string
	given        value.Value // its JSON, to give back if it is left unprocessed
}

type batchWriteReply struct {
	UnprocessedItems      map[string][]json.RawMessage
	ItemCollectionMetrics map[string][]collectionMetrics `json:",omitempty"`
	ConsumedCapacity      []*consumedCapacity            `json:",omitempty"`
}

func readBatchWrites(c *api.Call) (writes []batchedWrite) {
	tables := requestItems(c)
	for _, given := range tables.Names() {
		tableName, requests := c.Body.TableKey(given), tables.Objects(given)
		switch {
		case len(requests) == 0 || len(requests) > backend.MaxBatchWrites:
			c.Body.Violate("RequestItems", "Map value must satisfy constraint: "+
				"[Member must have length less than or equal to 25, Member must have length greater than or "+
				"equal to 1]")
			return nil
		case len(writes)+len(requests) > backend.MaxBatchWrites:
			c.Body.Refuse(api.Validation("Too many items requested for the BatchWriteItem call"))
			return nil
		}
		writes = slices.Grow(writes, len(requests))
		for _, request := range requests {
			w := write{tableName: tableName}
			member, item := "PutRequest", "Item"
			if request.Has("DeleteRequest") {
				w.Verb, member, item = backend.Delete, "DeleteRequest", "Key"
			}
			if request.Has("PutRequest") == request.Has("DeleteRequest") {
				request.Refuse(api.Validation("Supplied AttributeValue has more than one datatypes set, must contain " +
					"exactly one of the supported datatypes"))
				continue
			}
			action := request.Object(member)
			action.Require(item)
			w.Item = action.Item(item)
			writes = append(writes, batchedWrite{w, given, value.Map(request.Raw())})
		}
	}
	return writes
}

// batchWriteTask is a BatchWriteItem.
type batchWriteTask struct {
	writes []batchedWrite
	tables []*schema.Table // one for each write
	report reporting
	reply  batchWriteReply
}

func batchWriteItem(c *api.Call) (api.Task, error) {
	report, writes := readReporting(c.Body), readBatchWrites(c)
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	tables, seen := make([]*schema.Table, 0, len(writes)), make([]itemKey, 0, backend.MaxBatchWrites)
	for i := range writes {
		w := &writes[i]
		if err := w.resolve(c); err != nil {
			return nil, err
		}
		if err := w.CheckItem(); err != nil {
			if fit := w.Table.Key.FitOf(w.Item); fit == schema.Mistyped || fit == schema.Lacking {
				return nil, errKeyMismatch
			}
			return nil, err
		}
		key := itemKey{w.tableName, w.Key()}
		if slices.Contains(seen, key) {
			return nil, errDuplicateKeys
		}
		tables, seen = append(tables, w.Table), append(seen, key)
	}
	return &batchWriteTask{writes: writes, tables: tables, report: report}, nil
}

func (t *batchWriteTask) Scope() api.Scope {
	return api.Scope{Grouping: api.Batch, Writes: true, Table: t.tables[0], Actions: len(t.writes)}
}

func (t *batchWriteTask) Run(c *api.Call, allowed api.Allowance) (any, error) {
	t.reply.UnprocessedItems = map[string][]json.RawMessage{}
	made, err := t.reply.applyAll(c, t.writes, allowed.Actions)
	t.reply.ItemCollectionMetrics = t.report.collectionsOf(c, made)
	t.reply.ConsumedCapacity = t.report.consumedByAll(c, t.tables)
	return &t.reply, err
}

func (t *batchWriteTask) RecordTraffic(c *api.Call) {
	var recorder *workload.Recorder
	for i, w := range t.writes {
		if i == 0 || w.tableName != t.writes[i-1].tableName {
			recorder = w.record(c)
		}
		w.observe(c, recorder)
	}
}

// applyAll makes the writes that the budgets allow, and returns them. It is an error only if it could make none.
func (reply *batchWriteReply) applyAll(c *api.Call, writes []batchedWrite, toTry int) ([]backend.Write, error) {
	made := make([]backend.Write, 0, toTry)
	// As one batch they share a flush. Only if that is throttled does each take its own chance.
	for _, w := range writes[:toTry] {
		made = append(made, w.Write)
	}
	var usage capacity.Usage
	outcomes, err := c.Engine.Write(c.Context, &backend.Batch{Writes: made}, &usage)
	if !fault.Is(err, fault.Throttled) {
		for i, outcome := range outcomes {
			writes[i].existed = outcome.Old != ""
			if err == nil {
				writes[i].judge(c, &outcomes[i], nil)
			}
		}
		c.Usage = usage
		reply.leave(writes[toTry:]...)
		return made, err
	}
	made = nil
	var throttled error
	for i, w := range writes[:toTry] {
		switch _, err := writes[i].apply(c); {
		case err == nil:
			made = append(made, w.Write)
		case c.Explain(err).IsThrottle():
			throttled = err
			reply.leave(w)
		default:
			return nil, err
		}
	}
	if made == nil {
		return nil, throttled
	}
	reply.leave(writes[toTry:]...)
	return made, nil
}

func (reply *batchWriteReply) leave(writes ...batchedWrite) {
	for _, w := range writes {
		reply.UnprocessedItems[w.tableAsGiven] = append(
			reply.UnprocessedItems[w.tableAsGiven],
			value.AppendJSON(nil, w.given),
		)
	}
}
