package items

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
	"github.com/keyql/keyql/value"
)

var (
	conditionMembers = expression.Members{
		Legacy:      []string{"Expected", "ConditionalOperator"},
		Expressions: []string{"ConditionExpression"},
	}
	updateMembers = expression.Members{
		Legacy:      []string{"AttributeUpdates", "Expected", "ConditionalOperator"},
		Expressions: []string{"UpdateExpression", "ConditionExpression"},
	}
)

// write is one write, alone or among others.
type write struct {
	backend.Write
	tableName     string
	showOnFailure bool // whether a failed condition returns the stored item
	inserts       bool // whether it is PartiQL's INSERT, whose condition fails under another name
	existed       bool // whether it has been made, on an item that was there
	invalid       bool // whether the engine has refused it, which in a batch does not fail the call
}

func readShowOnFailure(request api.Object) bool {
	return request.Enum("ReturnValuesOnConditionCheckFailure", "ALL_OLD", "NONE") == "ALL_OLD"
}

// readWrite reads a write whose table is named elsewhere, if at all.
func readWrite(request api.Object, verb backend.Verb, unusedRule expression.UnusedRule) write {
	w := write{Write: backend.Write{Verb: verb}}
	item, members := "Key", &conditionMembers
	switch verb {
	case backend.Put:
		item = "Item"
	case backend.Update:
		members = &updateMembers
	case backend.Delete, backend.Check:
	}
	request.Require(item)
	w.Item = request.Item(item)
	w.showOnFailure = readShowOnFailure(request)
	binder := expression.NewBinder(request, members, unusedRule)
	if verb == backend.Update {
		w.Update = binder.Update()
	}
	w.Condition = binder.WriteCondition()
	binder.Finish()
	w.Args = binder.Args
	return w
}

// resolve finds the table, and checks against it what the engine does not.
func (w *write) resolve(c *api.Call) (err error) {
	w.Table, err = c.Describe(w.tableName)
	if err != nil || w.Verb == backend.Put {
		return err
	}
	if err := checkKey(w.Table, w.Item); err != nil {
		return err
	}
	for _, action := range w.Update {
		if err := w.Table.CheckChangeable(action.Path.Attribute); err != nil {
			return err
		}
	}
	return nil
}

// apply runs the write by itself.
func (w *write) apply(c *api.Call) (backend.Outcome, error) {
	w.clearExpired(c)
	outcomes, err := c.Engine.Write(c.Context, &backend.Batch{Writes: []backend.Write{w.Write}}, &c.Usage)
	switch {
	case err != nil:
		refusal := w.explain(c, err)
		w.invalid = refusal.Name == api.ValidationException
		return outcomes[0], refusal
	case outcomes[0].Status == backend.Failed:
		return outcomes[0], w.failure(c, outcomes[0])
	}
	w.judge(c, &outcomes[0], nil)
	w.exposeToRetry(c.Encounter, &outcomes[0])
	w.existed = outcomes[0].Old != ""
	return outcomes[0], nil
}

// failure returns the exception for an outcome that failed.
func (w *write) failure(c *api.Call, outcome backend.Outcome) *api.Error {
	if outcome.Err != nil {
		return w.explain(c, outcome.Err)
	}
	if w.inserts {
		return api.Errorf("DuplicateItemException", "Duplicate primary key exists in table")
	}
	failed := c.Explain(w.ConditionFailed())
	if w.showOnFailure {
		failed.Item = api.Item(outcome.Old)
	}
	return failed
}

// explain knows that an update's result is worded apart from an item that was sent, and AttributeUpdates
// apart from an expression.
func (w *write) explain(c *api.Call, err error) *api.Error {
	if c.Body.Has("AttributeUpdates") && (fault.Is(err, fault.StoredType) || fault.Is(err, fault.OperandType)) {
		return api.Validation("Type mismatch for attribute to update")
	}
	if w.Verb == backend.Update && (fault.Is(err, fault.ItemSize) || fault.Is(err, fault.ItemAndEntrySize)) {
		err = fault.Cause{Reason: fault.UpdateTooLarge}.Err()
	}
	return c.Explain(err)
}

// returned gives what ReturnValues asks for.
func (w *write) returned(outcome backend.Outcome, returnValues string) value.Item {
	switch returnValues {
	case "ALL_OLD":
		return outcome.Old
	case "ALL_NEW":
		return outcome.New
	case "UPDATED_OLD":
		return w.Update.Projection().Of(outcome.Old)
	case "UPDATED_NEW":
		return w.Update.Surviving().Projection().Of(outcome.New)
	}
	return ""
}

type writeReply struct {
	Attributes            api.Item           `json:",omitempty"`
	ConsumedCapacity      *consumedCapacity  `json:",omitempty"`
	ItemCollectionMetrics *collectionMetrics `json:",omitempty"`
}

// writeTask is a PutItem, an UpdateItem or a DeleteItem.
type writeTask struct {
	write
	report       reporting
	returnValues string
	reply        writeReply
}

func writeItem(verb backend.Verb) api.Prepare {
	return func(c *api.Call) (api.Task, error) {
		t := &writeTask{report: readReporting(c.Body)}
		t.returnValues = c.Body.Enum("ReturnValues", "ALL_NEW", "UPDATED_OLD", "ALL_OLD", "NONE", "UPDATED_NEW")
		t.write = readWrite(c.Body, verb, expression.RefuseUnused)
		t.tableName = c.Body.TableName()
		if verb != backend.Update && t.returnValues != "" && t.returnValues != "NONE" && t.returnValues != "ALL_OLD" {
			c.Body.Refuse(api.Validation("ReturnValues can only be ALL_OLD or NONE"))
		}
		if err := c.Body.Err(); err != nil {
			return nil, err
		}
		return t, t.resolve(c)
	}
}

func (t *writeTask) Scope() api.Scope { return api.Scope{Writes: true, Table: t.Table, Actions: 1} }

func (t *writeTask) Run(c *api.Call, _ api.Allowance) (any, error) {
	outcome, err := t.apply(c)
	if err != nil {
		return nil, err
	}
	t.reply = writeReply{
		Attributes:            api.Item(t.returned(outcome, t.returnValues)),
		ConsumedCapacity:      t.report.consumed(c, t.Table),
		ItemCollectionMetrics: t.report.collection(c, &t.Write),
	}
	return &t.reply, nil
}

func (t *writeTask) RecordTraffic(c *api.Call) { t.observe(c, t.record(c)) }
