package items

import (
	"slices"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/partiql"
)

const maxBatchStatements = 25

// batchedStatement is one statement of a batch, as a get or a write, and what came of it.
type batchedStatement struct {
	statement
	get      get
	write    write
	table    *schema.Table
	response *statementResponse
}

type statementResponse struct {
	Error     *api.Reason `json:",omitempty"`
	TableName string      `json:",omitempty"` // only if the statement got as far as running
	Item      *api.Item   `json:",omitempty"`
}

type batchStatementReply struct {
	Responses        []statementResponse
	ConsumedCapacity []*consumedCapacity `json:",omitempty"`
}

func batchExecuteStatement(c *api.Call) (any, error) {
	report, requests := readReporting(c.Body), actions(c.Body, "Statements", maxBatchStatements)
	reply := &batchStatementReply{Responses: make([]statementResponse, len(requests))}
	batch := make([]*batchedStatement, len(requests))
	for i, request := range requests {
		batch[i] = &batchedStatement{statement: readStatement(request), response: &reply.Responses[i]}
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	batch = slices.DeleteFunc(batch, func(b *batchedStatement) bool { return b.fails(c, b.parse()) })
	if slices.ContainsFunc(batch, func(b *batchedStatement) bool { return b.reads() != batch[0].reads() }) {
		return nil, api.Validation("Read and write requests together in the same batch is not supported.")
	}
	batch = slices.DeleteFunc(batch, func(b *batchedStatement) bool { return b.fails(c, b.resolve(c)) })
	if len(batch) == 0 {
		return reply, nil
	}
	var tables []*schema.Table
	seen := map[itemKey]bool{}
	for _, b := range batch {
		if seen[b.target()] {
			return nil, errDuplicateKeys
		}
		seen[b.target()] = true
		tables = append(tables, b.table)
	}
	err := runBatch(c, batch)
	reply.ConsumedCapacity = report.consumedByAll(c, tables)
	return reply, err
}

// fails makes an error, if there is one, the statement's response.
func (b *batchedStatement) fails(c *api.Call, err error) bool {
	if err != nil {
		b.response.Error = new(c.Explain(err).Reason())
	}
	return err != nil
}

func (s *statement) reads() bool { return s.Verb == partiql.Select }

func (b *batchedStatement) resolve(c *api.Call) (err error) {
	switch b.Verb {
	case partiql.Exists:
		return errLoneExists
	case partiql.Select:
		b.get, err = b.asGet(c)
		b.table = b.get.Table
	default:
		b.write, err = b.asWrite(c)
		b.table = b.write.Table
	}
	return err
}

func (b *batchedStatement) target() itemKey {
	if b.reads() {
		return itemKey{b.Table, b.get.key}
	}
	return itemKey{b.Table, b.write.Key()}
}

// runBatch has no list of what is left over, so a fault shows as the errors of single statements.
func runBatch(c *api.Call, batch []*batchedStatement) error {
	kind := callKind{writes: !batch[0].reads(), batch: true}
	toTry, err := injectFault(c, kind, batch[0].table, len(batch))
	if err != nil && !fault.Is(err, fault.Throttled) {
		return err
	}
	for i, b := range batch {
		b.response.TableName = b.Table
		if i >= toTry {
			b.fails(c, whyLeftOver(c, kind, b.table))
			continue
		}
		alone := *c // so that each is recorded with its own units
		alone.Usage = nil
		b.fails(c, b.run(&alone))
		for _, spent := range alone.Usage {
			c.Usage.Add(spent)
		}
	}
	return nil
}

func (b *batchedStatement) run(c *api.Call) error {
	if b.reads() {
		item, err := b.get.fetch(c)
		b.get.record(c, min(1, len(item)))
		b.response.Item = b.get.projected(item)
		return err
	}
	outcome, err := b.write.make(c)
	b.write.record(c)
	if item := b.write.returned(outcome, b.ReturnValues); err == nil && item != "" {
		b.response.Item = new(api.Item(item))
	}
	return err
}
