package items

import (
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/workload"
)

// observerOf returns the observer of a call that is one statement.
func observerOf(c *api.Call, statement func() workload.Statement, values func() workload.Values) workload.Observer {
	return workload.Observer{
		Now:    c.Engine.Now,
		Use:    func() workload.Use { return workload.Use{Statements: []workload.Statement{statement()}} },
		Values: func() []workload.Values { return []workload.Values{values()} },
	}
}

// observeValid leaves out an invalid call, since its values would spoil the pattern of the others.
func observeValid(c *api.Call, recorder *workload.Recorder, key []byte, observer workload.Observer) {
	if !c.Invalid {
		recorder.Observe(key, observer)
	}
}

// observe keeps the get's values for SHOW TRAFFIC's pattern.
func (g *get) observe(c *api.Call, recorder *workload.Recorder) {
	observeValid(c, recorder, nil, observerOf(c, g.observedStatement, g.observedValues))
}

func (g *get) observedStatement() workload.Statement {
	return workload.Statement{Action: g.action(), Definition: g.Table}
}

func (g *get) observedValues() workload.Values {
	_, args := keyCondition(g.Table, g.key, nil)
	return workload.Values{Fields: workload.FieldsOfArgs(args)}
}

// observe keeps the write's values. A batch's puts and deletes share a recorder.
func (w *write) observe(c *api.Call, recorder *workload.Recorder) {
	if !w.invalid {
		observeValid(c, recorder, []byte{byte(w.Verb)}, observerOf(c, w.observedStatement, w.observedValues))
	}
}

func (w *write) observedStatement() workload.Statement {
	return workload.Statement{Action: w.action(), Definition: w.Table}
}

func (w *write) observedValues() workload.Values {
	if w.Verb == backend.Put {
		return workload.Values{Fields: workload.FieldsOfItem(w.Item), Existed: w.existed}
	}
	_, args := keyCondition(w.Table, w.Item, w.Args)
	return workload.Values{Fields: workload.FieldsOfArgs(args), Existed: w.existed}
}

// transactionAction is a pointer to a get or a write.
type transactionAction[T any] interface {
	*T
	appendShape(dst []byte, c *api.Call) []byte
	observedStatement() workload.Statement
	observedValues() workload.Values
}

// observeTransaction keeps the values of all its actions together.
func observeTransaction[T any, P transactionAction[T]](c *api.Call, recorder *workload.Recorder, actions []T) {
	var key []byte
	for i := range actions {
		key = P(&actions[i]).appendShape(key, c)
	}
	observeValid(c, recorder, key, workload.Observer{
		Now: c.Engine.Now,
		Use: func() workload.Use {
			use := workload.Use{Transaction: true}
			for i := range actions {
				use.Statements = append(use.Statements, P(&actions[i]).observedStatement())
			}
			return use
		},
		Values: func() (values []workload.Values) {
			for i := range actions {
				values = append(values, P(&actions[i]).observedValues())
			}
			return values
		},
	})
}

// observe keeps the values of a page. Without a limit, a statement reads to the end, so it stands for the pages and
// segments that continue the first.
func (s *search) observe(c *api.Call, recorder *workload.Recorder, continues bool) {
	key := []byte("limited")
	if s.Limit == 0 {
		if continues {
			return
		}
		key = nil
	}
	statement := func() workload.Statement {
		action := s.action()
		if c.Operation == "Query" && s.Limit > 0 && !s.Descending { // which rows it gives rests on the order
			for _, a := range s.Table.KeyOf(s.Index).Sort() {
				action.Find.Order = append(action.Find.Order, access.Ordering{Path: expr.Path{Attribute: a.Name}})
			}
		}
		return workload.Statement{Action: action, Definition: s.Table}
	}
	observeValid(c, recorder, key, observerOf(c, statement, s.observedValues))
}

func (s *search) observedValues() workload.Values {
	values := workload.Values{Fields: workload.FieldsOfArgs(s.Args), Limit: s.Limit}
	if s.Limit > 0 && s.page.Read == s.Limit { // Limit counts the items read, but LIMIT those that pass the filter
		values.Limit = max(1, len(s.page.Items))
	}
	return values
}
