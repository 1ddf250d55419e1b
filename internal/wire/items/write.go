package items

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
	"github.com/keyql/keyql/value"
)

var (
	conditionMembers = expression.Members{Legacy: []string{"Expected", "ConditionalOperator"}, Expressions: []string{"ConditionExpression"}}
	updateMembers    = expression.Members{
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
}

func readShowOnFailure(request api.Object) bool {
	return request.Enum("ReturnValuesOnConditionCheckFailure", "ALL_OLD", "NONE") == "ALL_OLD"
}

// readWrite reads a write whose table is named elsewhere, if at all.
func readWrite(request api.Object, verb backend.Verb, spares expression.Spares) write {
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
	binder := expression.NewBinder(request, members, spares)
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

// make runs the write by itself.
func (w *write) make(c *api.Call) (backend.Outcome, error) {
	outcomes, err := c.Engine.Write(c.Context, &backend.Batch{Writes: []backend.Write{w.Write}}, &c.Usage)
	switch {
	case err != nil:
		return outcomes[0], w.explain(c, err)
	case outcomes[0].Status == backend.Failed:
		return outcomes[0], w.failure(c, outcomes[0])
	}
	return outcomes[0], nil
}

// makeAlone runs a write that is all of its call.
func (w *write) makeAlone(c *api.Call) (backend.Outcome, error) {
	defer w.record(c)
	if _, err := injectFault(c, callKind{writes: true}, w.Table, 1); err != nil {
		return backend.Outcome{}, err
	}
	return w.make(c)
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

// explain knows that an update's result is worded apart from an item that was sent, and AttributeUpdates apart from an expression.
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

// writeItem returns PutItem, UpdateItem or DeleteItem.
func writeItem(verb backend.Verb) api.Operation {
	return func(c *api.Call) (any, error) {
		report := readReporting(c.Body)
		returnValues := c.Body.Enum("ReturnValues", "ALL_NEW", "UPDATED_OLD", "ALL_OLD", "NONE", "UPDATED_NEW")
		w := readWrite(c.Body, verb, expression.RefuseSpares)
		w.tableName = c.Body.TableName()
		if verb != backend.Update && returnValues != "" && returnValues != "NONE" && returnValues != "ALL_OLD" {
			c.Body.Refuse(api.Validation("ReturnValues can only be ALL_OLD or NONE"))
		}
		if err := c.Body.Err(); err != nil {
			return nil, err
		}
		if err := w.resolve(c); err != nil {
			return nil, err
		}
		outcome, err := w.makeAlone(c)
		if err != nil {
			return nil, err
		}
		return &writeReply{api.Item(w.returned(outcome, returnValues)), report.consumed(c, w.Table), report.collection(c, &w.Write)}, nil
	}
}
