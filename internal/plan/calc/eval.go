package calc

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Env is what one statement's expressions draw on besides its rows.
type Env struct {
	Context context.Context
	Clock   func() time.Time
	Seeds   rand.Source // seeds the statement's own numbers, if it needs any
	// HeldBytes is the memory that all its sorts and groupings keep.
	HeldBytes int

	now      value.Value
	random   *rand.Rand
	together *float64      // the one draw of pick_together
	stack    []value.Value // the arguments of the calls under way
	// stackBytes is their size. Each has a limit of its own, but a call may have thousands.
	stackBytes int
}

// Reset readies the Env for another statement.
func (env *Env) Reset(ctx context.Context) {
	env.Context, env.now, env.random, env.together = ctx, value.Value{}, nil, nil
}

// Drew reports whether the statement has used a random function.
func (env *Env) Drew() bool { return env.random != nil }

// Row is what an expression is evaluated on.
type Row struct {
	Item  value.Item
	Group []value.Value // the keys and aggregates, once rows are grouped
	Cells []value.Value // the columns, once those are computed
}

// Mode says what an operand that is missing, or of the wrong type, does.
type Mode uint8

// The modes.
const (
	Lenient Mode = iota // it makes the result missing, as in a read
	Strict              // it is an error, as in a SET
)

// IsComputed reports whether the tree works out its value. Only then can it fail in a read, or be random.
func (n *Node) IsComputed() bool { return n.Kind != Attribute && n.Kind != Fixed }

// Eval returns a tree's value. In Strict mode that is never missing.
func (env *Env) Eval(n *Node, row *Row, mode Mode) (value.Value, error) {
	switch n.Kind {
	case Fixed:
		return n.Value, nil
	case Attribute:
		v := n.Path.Get(row.Item)
		if v.Missing() && mode == Strict {
			return v, source.At(n.Span, diag.New(diag.InvalidExpression, "the item has no %s", n.Path).
				WithHint("give it a default with coalesce(%s, ...), "+
					"or leave such items out with WHERE %[1]s IS NOT MISSING", n.Path))
		}
		return v, nil
	case Grouped:
		return row.Group[n.Position], nil
	case Cell:
		return row.Cells[n.Position], nil
	case Call:
		return env.call(n, row, mode)
	case Case, Switch:
		return env.choose(n, row, mode)
	}
	holds, err := env.Holds(n, row)
	return value.Bool(holds), err
}

// push evaluates some trees onto the stack, and returns their values. The caller must pop them.
func (env *Env) push(trees []*Node, row *Row, mode Mode) ([]value.Value, error) {
	base := len(env.stack)
	for _, tree := range trees {
		v, err := env.Eval(tree, row, mode)
		env.stack = append(env.stack, v)
		env.stackBytes += len(v.Text())
		if err == nil && env.stackBytes > maxBytesAtOnce {
			err = tooMuchAtOnce(tree)
		}
		if err != nil {
			env.pop(env.stack[base:])
			return nil, err
		}
	}
	return env.stack[base:], nil
}

func (env *Env) pop(values []value.Value) {
	for _, v := range values {
		env.stackBytes -= len(v.Text())
	}
	env.stack = env.stack[:len(env.stack)-len(values)]
}

// EvalAll appends the values of some trees, as a read takes them.
func (env *Env) EvalAll(dst []value.Value, trees []*Node, row *Row) ([]value.Value, error) {
	if len(trees) == 1 { // as most groupings have, and one value is within the limit
		v, err := env.Eval(trees[0], row, Lenient)
		return append(dst, v), err
	}
	values, err := env.push(trees, row, Lenient)
	dst = append(dst, values...)
	env.pop(values)
	return dst, err
}

// maxBytesAtOnce limits the values that one row's columns, or the calls under way, have together.
const maxBytesAtOnce = 64 << 20

func tooMuchAtOnce(last *Node) error {
	return source.At(last.Span, diag.New(diag.TooComplex,
		"the values worked out for one row take more than %d MB, which is the limit", maxBytesAtOnce>>20))
}

// largeValue is the size from which work on a value is worth a look at whether the statement has been stopped.
const largeValue = 4096

func (env *Env) call(n *Node, row *Row, mode Mode) (value.Value, error) {
	f := n.Function
	if f.takesFirst != nil {
		return env.first(n, row, mode)
	}
	arguments, err := env.push(n.Children, row, mode)
	if err != nil {
		return value.Value{}, err
	}
	defer env.pop(arguments)
	for i, argument := range arguments {
		if wanted := f.parameter(i); !wanted.accepts(argument) {
			return mistyped(mode, n.Children[i].Span, "%s needs %s here, not the %s %.40s",
				f.Name, wanted.name, argument.Kind(), argument)
		}
		if len(argument.Text()) > largeValue && env.Context.Err() != nil {
			return value.Value{}, env.Context.Err()
		}
	}
	result, err := f.apply(env, arguments)
	if err == nil && result.Missing() {
		return mistyped(mode, n.Span, "%s gives no value for %.60s", f.Name, value.List(arguments...))
	}
	if len(arguments) > 0 && arguments[0].Footprint() > 2*result.Footprint() {
		result = result.Clone() // it may be a part of the argument, and would keep all of that alive uncounted
	}
	return result, source.At(n.Span, err)
}

func mistyped(mode Mode, span source.Span, format string, args ...any) (value.Value, error) {
	if mode == Lenient {
		return value.Value{}, nil
	}
	return value.Value{}, source.At(span, diag.New(diag.InvalidExpression, format, args...))
}

// first evaluates the arguments of a function such as coalesce, only until it has one to take.
func (env *Env) first(n *Node, row *Row, mode Mode) (value.Value, error) {
	last := len(n.Children) - 1
	for _, child := range n.Children[:last] {
		if v, err := env.Eval(child, row, Lenient); err != nil || n.Function.takesFirst(v) {
			return v, err
		}
	}
	return env.Eval(n.Children[last], row, mode)
}

func (env *Env) choose(n *Node, row *Row, mode Mode) (value.Value, error) {
	branches := n.Children
	wanted := value.Bool(true)
	if n.Kind == Switch {
		var err error
		wanted, err = env.Eval(branches[0], row, Lenient)
		if err != nil {
			return wanted, err
		}
		branches = branches[1:]
	}
	for ; len(branches) > 1; branches = branches[2:] {
		when, err := env.Eval(branches[0], row, Lenient)
		if err != nil {
			return when, err
		}
		if when == wanted && !when.Missing() {
			return env.Eval(branches[1], row, mode)
		}
	}
	if len(branches) == 0 {
		return mistyped(mode, n.Span, "no WHEN of this CASE holds, and it has no ELSE")
	}
	return env.Eval(branches[0], row, mode)
}

// Holds reports whether a condition is true of a row, by DynamoDB's logic of two values. The nil condition is true.
func (env *Env) Holds(n *Node, row *Row) (bool, error) {
	switch {
	case n == nil:
		return true, nil
	case n.Kind == Not:
		holds, err := env.Holds(n.Children[0], row)
		return !holds, err
	case n.Kind == Test:
		return env.test(n, row)
	}
	decisive := n.Kind == Or
	for _, term := range n.Children {
		if holds, err := env.Holds(term, row); err != nil || holds == decisive {
			return decisive, err
		}
	}
	return !decisive, nil
}

func (env *Env) test(n *Node, row *Row) (bool, error) {
	operands, err := env.push(n.Children, row, Lenient)
	if err != nil {
		return false, err
	}
	defer env.pop(operands)
	if n.Op != Like {
		return n.test.Holds("", operands), nil
	}
	matches, err := like(env.Context, operands)
	return matches, source.At(n.Children[1].Span, err)
}
