package expression

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/wire/binding"
)

// Update reads UpdateExpression or AttributeUpdates.
func (b *Binder) Update() expr.Update {
	if b.request.Has("AttributeUpdates") {
		return b.attributeUpdates()
	}
	return bind(b, "UpdateExpression", updates, b.update)
}

func (b *Binder) update(tree *update) (expr.Update, error) {
	var built expr.Update
	for i := range tree.Clauses {
		actions, err := b.clause(&tree.Clauses[i])
		if err != nil {
			return nil, err
		}
		verb := actions[0].Verb
		if slices.ContainsFunc(built, func(a expr.Action) bool { return a.Verb == verb }) {
			return nil, binding.Refusef(`The "%s" section can only be used once in an update expression;`, verb)
		}
		for _, action := range actions {
			if err := built.CheckTarget(action.Path); err != nil {
				return nil, err
			}
			built = append(built, action)
		}
	}
	if err := checkOperators(built.Operators()); err != nil {
		return nil, err
	}
	return built, nil
}

func (b *Binder) clause(tree *clause) (actions []expr.Action, err error) {
	add := func(verb expr.Verb, target *path, operand func() (expr.Operand, error)) {
		action := expr.Action{Verb: verb}
		if err == nil {
			action.Path, err = b.path(target)
		}
		if err == nil && operand != nil {
			action.Value, err = operand()
		}
		actions = append(actions, action)
	}
	for _, set := range tree.Set {
		add(expr.Set, &set.Path, func() (expr.Operand, error) { return b.sum(&set.Value) })
	}
	for _, removed := range tree.Remove {
		add(expr.Remove, &removed, nil)
	}
	for _, added := range tree.Add {
		add(expr.Add, &added.Path, func() (expr.Operand, error) { return b.delta(expr.Add, added.Value) })
	}
	for _, deleted := range tree.Delete {
		add(expr.Delete, &deleted.Path, func() (expr.Operand, error) { return b.delta(expr.Delete, deleted.Value) })
	}
	return actions, err
}

func (b *Binder) delta(verb expr.Verb, placeholder string) (expr.Operand, error) {
	literal, err := b.value(placeholder)
	if err != nil {
		return literal, err
	}
	return literal, verb.CheckDelta(b.Args.KindOf(&literal))
}

func (b *Binder) sum(tree *sum) (expr.Operand, error) {
	left, err := b.term(&tree.Left)
	if err != nil || tree.Right == nil {
		return left, err
	}
	right, err := b.term(tree.Right)
	if err != nil {
		return right, err
	}
	if binding.IsSum(left) || binding.IsSum(right) {
		return left, binding.Refusef(`Syntax error; token: "%s", near: "%[1]s"`, tree.Operator)
	}
	return binding.Sum(b.Args, left, tree.Operator, right)
}

func (b *Binder) term(tree *term) (expr.Operand, error) {
	switch {
	case tree.Operand != nil:
		return b.operand(tree.Operand, binding.InUpdate)
	case tree.Group.Right == nil && tree.Group.Left.Group != nil:
		return expr.Operand{}, errRedundant
	}
	return b.sum(tree.Group)
}
