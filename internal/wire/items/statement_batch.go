package items

import (
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/partiql"
	"github.com/keyql/keyql/value"
)

const maxBatchStatements = 25

// batchedStatement is one statement of a batch, as a get or a write, and what came of it.
type batchedStatement struct {
	statement
	get      get
	write    write
	table    *schema.Table
	response *statementResponse

	ran   bool
	item  value.Item // what a get found
	usage capacity.Usage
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

// batchStatementTask is a BatchExecuteStatement.
type batchStatementTask struct {
	statements []*batchedStatement // the valid ones; the others have their responses already
	tables     []*schema.Table     // one for each of those
	report     reporting
	reply      *batchStatementReply
}

func batchExecuteStatement(c *api.Call) (api.Task, error) {
	report, requests := readReporting(c.Body), actions(c.Body, "Statements", maxBatchStatements)
	reply := &batchStatementReply{Responses: make([]statementResponse, len(requests))}
	statements := make([]*batchedStatement, len(requests))
	for i, request := range requests {
		statements[i] = &batchedStatement{statement: readStatement(request), response: &reply.Responses[i]}
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	statements = slices.DeleteFunc(statements, func(b *batchedStatement) bool { return b.fails(c, b.parse()) })
	if slices.ContainsFunc(statements, func(b *batchedStatement) bool { return b.reads() != statements[0].reads() }) {
		return nil, api.Validation("Read and write requests together in the same batch is not supported.")
	}
	statements = slices.DeleteFunc(statements, func(b *batchedStatement) bool { return b.fails(c, b.resolve(c)) })
	var tables []*schema.Table
	seen := map[itemKey]bool{}
	for _, b := range statements {
		if seen[b.target()] {
			return nil, errDuplicateKeys
		}
		seen[b.target()] = true
		tables = append(tables, b.table)
	}
	return &batchStatementTask{statements, tables, report, reply}, nil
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

func (t *batchStatementTask) Scope() api.Scope {
	s := api.Scope{Grouping: api.StatementBatch, Actions: len(t.statements)}
	if s.Actions > 0 {
		s.Writes, s.Table = !t.statements[0].reads(), t.tables[0]
	}
	return s
}

func (t *batchStatementTask) Run(c *api.Call, allowed api.Allowance) (any, error) {
	for i, b := range t.statements {
		b.response.TableName = b.Table
		if i >= allowed.Actions {
			b.fails(c, allowed.Denial(b.table))
			continue
		}
		alone := c.WithUsage(nil) // so that each is recorded with its own units
		b.fails(c, b.run(alone))
		b.ran, b.usage = true, alone.Usage
		for _, spent := range b.usage {
			c.Usage.Add(spent)
		}
	}
	t.reply.ConsumedCapacity = t.report.consumedByAll(c, t.tables)
	return t.reply, nil
}

func (b *batchedStatement) run(c *api.Call) (err error) {
	if b.reads() {
		b.item, err = b.get.fetch(c)
		b.response.Item = b.get.projected(b.item)
		return err
	}
	outcome, err := b.write.apply(c)
	if item := b.write.returned(outcome, b.ReturnValues); err == nil && item != "" {
		b.response.Item = new(api.Item(item))
	}
	return err
}

func (t *batchStatementTask) RecordTraffic(c *api.Call) {
	for _, b := range t.statements {
		switch {
		case !b.ran:
		case b.reads():
			b.get.observe(c, b.get.record(c.WithUsage(b.usage), min(1, len(b.item))))
		default:
			b.write.observe(c, b.write.record(c.WithUsage(b.usage)))
		}
	}
}
