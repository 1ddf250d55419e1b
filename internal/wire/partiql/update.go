package partiql

import (
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/binding"
	"github.com/keyql/keyql/value"
)

func (b *binder) update(tree *update) error {
	b.Verb, b.ReturnValues = Update, tree.Returning.returnValues()
	for _, c := range tree.Clauses {
		for i := range c.Set {
			if err := b.addAction(b.assignment(&c.Set[i])); err != nil {
				return err
			}
		}
		for i := range c.Remove {
			removed, err := b.path(&c.Remove[i])
			if err := b.addAction(expr.Action{Verb: expr.Remove, Path: removed}, err); err != nil {
				return err
			}
		}
	}
	return b.source(tree.Table, tree.Where)
}

// addAction adds an action that was built without error, unless its path clashes with another's.
func (b *binder) addAction(action expr.Action, err error) error {
	if err != nil {
		return err
	}
	if err := b.Update.CheckTarget(action.Path); err != nil {
		return err
	}
	b.Update = append(b.Update, action)
	return nil
}

func (b *binder) assignment(tree *assignment) (action expr.Action, err error) {
	action.Path, err = b.path(&tree.Path)
	if err != nil {
		return action, err
	}
	if c := tree.Value.Left.Call; c != nil && tree.Value.Right == nil && expr.SetFunctions[c.name()] != "" {
		return b.changeSet(action.Path, c)
	}
	action.Verb = expr.Set
	action.Value, err = b.sum(&tree.Value, binding.InUpdate)
	return action, err
}

func (b *binder) changeSet(changed expr.Path, tree *call) (expr.Action, error) {
	name := strings.ToUpper(tree.Function)
	arguments, err := binding.Operands(b.operand, binding.InUpdate, tree.Arguments...)
	switch {
	case err != nil:
		return expr.Action{}, err
	case len(arguments) != 2 || arguments[0].Form != expr.Stored || !arguments[0].Path.Equal(changed):
		return expr.Action{}, api.Validation("%s takes two arguments, and the first must be the path that it is "+
			"assigned to", name)
	case arguments[1].Form != expr.Literal || b.Args.KindOf(&arguments[1]).Member() == value.KindMissing:
		return expr.Action{}, api.Validation("The second argument to %s must be a value with type SET", name)
	}
	return expr.Action{Verb: expr.SetFunctions[tree.name()], Path: changed, Value: arguments[1]}, nil
}
