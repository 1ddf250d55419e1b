package items

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// DynamoDB's limits on the items that one BatchGetItem returns.
const (
	maxBatchGetBytes     = 16 << 20
	maxPartitionGetBytes = 1 << 20
)

var errDuplicateKeys = api.Validation("Provided list of item keys contains duplicates")

// itemKey names an item, or a partition, among several tables.
type itemKey struct {
	table string
	key   value.Item
}

// batchedGet is one key of a BatchGetItem.
type batchedGet struct {
	get
	tableAsGiven string
	given        value.Value // the key's JSON, to give back if it is left unprocessed
}

type batchGetReply struct {
	Responses        map[string]api.Items
	UnprocessedKeys  map[string]json.RawMessage
	ConsumedCapacity []*consumedCapacity `json:",omitempty"`
}

// requestItems returns that member, which must name a table.
func requestItems(c *api.Call) api.Object {
	c.Body.Require("RequestItems")
	tables := c.Body.Object("RequestItems")
	if tables.Raw() == "" {
		c.Body.Refuse(api.Validation("The requestItems parameter is required for %s", c.Operation))
	}
	return tables
}

func readBatchGets(c *api.Call) (gets []batchedGet) {
	for given, wanted := range requestItems(c).Entries() {
		shared := get{tableName: c.Body.TableKey(given), projection: readProjection(wanted, expression.RefuseUnused)}
		shared.Consistent = wanted.Bool("ConsistentRead")
		keys := wanted.Objects("Keys")
		const tooMany = "Value at 'RequestItems.%s.member.Keys' failed to satisfy constraint: " +
			"Member must have length %s"
		switch {
		case len(keys) == 0:
			wanted.ViolateAs(fmt.Sprintf(tooMany, given, "greater than or equal to 1"))
		case len(keys) > backend.MaxLookups:
			wanted.ViolateAs(fmt.Sprintf(tooMany, given, "less than or equal to 100"))
		case len(gets)+len(keys) > backend.MaxLookups:
			wanted.Refuse(api.Validation("Too many items requested for the BatchGetItem call"))
		}
		if len(keys) == 0 || len(gets)+len(keys) > backend.MaxLookups {
			return nil
		}
		for _, key := range keys {
			shared.key = key.AsItem()
			gets = append(gets, batchedGet{shared, given, value.Map(key.Raw())})
		}
	}
	return gets
}

// batchGetTask is a BatchGetItem.
type batchGetTask struct {
	gets   []batchedGet
	tables []*schema.Table // one for each get
	report reporting
	reply  batchGetReply
}

func batchGetItem(c *api.Call) (api.Task, error) {
	report, gets := readReporting(c.Body), readBatchGets(c)
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	t := &batchGetTask{gets: gets, report: report}
	t.reply = batchGetReply{Responses: map[string]api.Items{}, UnprocessedKeys: map[string]json.RawMessage{}}
	seen := map[itemKey]bool{}
	for i := range gets {
		g := &gets[i]
		if err := g.resolve(c); err != nil {
			return nil, err
		}
		if seen[itemKey{g.tableName, g.key}] {
			return nil, errDuplicateKeys
		}
		seen[itemKey{g.tableName, g.key}] = true
		t.reply.Responses[g.tableAsGiven] = nil
		t.tables = append(t.tables, g.Table)
	}
	return t, nil
}

func (t *batchGetTask) Scope() api.Scope {
	return api.Scope{Grouping: api.Batch, Table: t.tables[0], Actions: len(t.gets)}
}

func (t *batchGetTask) Run(c *api.Call, allowed api.Allowance) (any, error) {
	unprocessed, err := t.reply.fill(c, t.gets, allowed.Actions)
	t.reply.reorder(c.Encounter)
	for given, keys := range unprocessed {
		again := c.Body.Object("RequestItems").Raw().Get(given).Item().With("Keys", value.List(keys...))
		t.reply.UnprocessedKeys[given] = value.AppendJSON(nil, value.Map(again))
	}
	t.reply.ConsumedCapacity = t.report.consumedByAll(c, t.tables)
	return &t.reply, err
}

func (t *batchGetTask) RecordTraffic(c *api.Call) {
	var recorder *workload.Recorder
	for i, g := range t.gets {
		if i == 0 || g.tableAsGiven != t.gets[i-1].tableAsGiven {
			recorder = g.record(c, len(t.reply.Responses[g.tableAsGiven]))
		}
		g.observe(c, recorder)
	}
}

// fill reads what the limits allow, and returns the other keys by table. It is an error only if it could read none.
func (reply *batchGetReply) fill(c *api.Call, gets []batchedGet, toTry int) (map[string][]value.Value, error) {
	unprocessed, partitionBytes := map[string][]value.Value{}, map[itemKey]int{}
	var throttled error
	processed, bytes := 0, 0
	for i, g := range gets {
		partition := itemKey{g.tableName, g.Table.Key.PartitionOf(g.key)}
		if i >= toTry || bytes > maxBatchGetBytes || partitionBytes[partition] > maxPartitionGetBytes {
			unprocessed[g.tableAsGiven] = append(unprocessed[g.tableAsGiven], g.given)
			continue
		}
		item, err := g.fetch(c)
		if err != nil && !fault.Is(err, fault.Throttled) {
			return nil, err
		}
		bytes += item.Size()
		partitionBytes[partition] += item.Size()
		if err != nil || bytes > maxBatchGetBytes {
			throttled = cmp.Or(throttled, err)
			unprocessed[g.tableAsGiven] = append(unprocessed[g.tableAsGiven], g.given)
			continue
		}
		processed++
		if item != "" {
			reply.Responses[g.tableAsGiven] = append(reply.Responses[g.tableAsGiven], g.projection.Of(item))
		}
	}
	if processed == 0 {
		return nil, throttled
	}
	return unprocessed, nil
}
