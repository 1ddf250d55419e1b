// Package binding holds the rules by which the protocol's two languages, expressions and PartiQL,
// become the trees of package expr. Each language brings its own syntax of operands.
package binding

import (
	"slices"
	"strconv"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Disjunction is the grammar of a condition, given that of what AND and OR join.
type Disjunction[Factor any] struct {
	Or []Conjunction[Factor] `parser:"@@ ('OR' @@)*"`
}

// Conjunction is one alternative of a Disjunction.
type Conjunction[Factor any] struct {
	And []Factor `parser:"@@ ('AND' @@)*"`
}

// Lone returns the factor that is all there is to the condition, or nil.
func (d *Disjunction[Factor]) Lone() *Factor {
	if len(d.Or) > 1 || len(d.Or[0].And) > 1 {
		return nil
	}
	return &d.Or[0].And[0]
}

// Bind builds the condition from its factors.
func (d *Disjunction[Factor]) Bind(bind func(*Factor) (*expr.Condition, error)) (*expr.Condition, error) {
	alternatives := make([]*expr.Condition, len(d.Or))
	for i, all := range d.Or {
		factors := make([]*expr.Condition, len(all.And))
		for j := range factors {
			var err error
			factors[j], err = bind(&all.And[j])
			if err != nil {
				return nil, err
			}
		}
		alternatives[i] = expr.Join(expr.And, factors)
	}
	return expr.Join(expr.Or, alternatives), nil
}

// Place is where an operand stands, which decides the functions it may call.
type Place uint8

// The places.
const (
	InCondition Place = iota
	InUpdate
)

// Literal gives a value a slot of its own.
func Literal(args *expr.Args, v value.Value) expr.Operand {
	*args = append(*args, v)
	return expr.Operand{Form: expr.Literal, Slot: len(*args) - 1}
}

// OperandFunc builds an operand from a language's own tree.
type OperandFunc[Tree any] func(*Tree, Place) (expr.Operand, error)

// Operands builds each of some operands.
func Operands[Tree any](bind OperandFunc[Tree], where Place, trees ...Tree) (operands []expr.Operand, err error) {
	operands = make([]expr.Operand, len(trees))
	for i := range trees {
		operands[i], err = bind(&trees[i], where)
		if err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// Test builds a test, unless the protocol refuses its operands. Binding them adds their values to args.
func Test[Tree any](bind OperandFunc[Tree], args *expr.Args, op expr.Op, trees ...Tree) (*expr.Condition, error) {
	if listed := len(trees) - 1; op == expr.In && listed > expr.MaxInOperands {
		return nil, Refusef("The IN operator is provided with too many operands; number of operands: %d", listed)
	}
	operands, err := Operands(bind, InCondition, trees...)
	if err != nil {
		return nil, err
	}
	return newTest(op, operands, *args)
}

func newTest(op expr.Op, operands []expr.Operand, args expr.Args) (*expr.Condition, error) {
	built := expr.NewTest(op, operands...)
	err := built.CheckTest(args.KindOf)
	// Unlike SQL, the protocol may look for an attribute within a value.
	if fault.Is(err, fault.NeedsPath) && (op == expr.Contains || op == expr.BeginsWith) &&
		operands[0].Form == expr.Literal {
		return built, nil
	}
	if err == nil && op == expr.HasType {
		err = checkTypeName(args[operands[1].Slot])
	}
	return built, err
}

// checkTypeName takes only the codes, where SQL also takes the types' words.
func checkTypeName(name value.Value) error {
	if name.Kind() != value.KindString {
		return Refusal("Incorrect operand type for operator or function; operator or function: " +
			"attribute_type, operand type: " + name.Kind().Code())
	}
	if itemjson.KindOfCode(name.Text()) == value.KindMissing {
		return Refusef("Invalid attribute type name found; type: %.200s, valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}",
			name.Text())
	}
	return nil
}

// lookUp finds a function that is given so many arguments. Unlike keywords, their names are case-sensitive.
func lookUp(name string, arguments int) (expr.Function, error) {
	i := slices.IndexFunc(expr.Functions, func(f expr.Function) bool { return f.Name == name })
	if i < 0 {
		return expr.Function{}, Refusal("Invalid function name; function: " + name)
	}
	f := expr.Functions[i]
	if arguments != f.Arguments {
		return f, Refusef("Incorrect number of operands for operator or function; operator or function: "+
			"%s, number of operands: %d", f.Name, arguments)
	}
	return f, nil
}

// Predicate builds a call that stands as a condition.
func Predicate[Tree any](bind OperandFunc[Tree], args *expr.Args, name string, trees []Tree) (*expr.Condition, error) {
	f, err := lookUp(name, len(trees))
	switch {
	case err != nil:
		return nil, err
	case f.InUpdates():
		return nil, MisplacedError{f.Name, "a condition"}
	case f.Op == "":
		return nil, MisplacedError{Function: f.Name}
	}
	built, err := Test(bind, args, f.Op, trees...)
	if err != nil || !f.Negated {
		return built, err
	}
	return built.Negated(), nil
}

// Call finds the function of a call that stands as an operand, and builds its arguments.
func Call[Tree any](bind OperandFunc[Tree], where Place, name string, trees []Tree) (expr.Form, []expr.Operand, error) {
	f, err := lookUp(name, len(trees))
	switch {
	case err != nil:
		return 0, nil, err
	case where == InUpdate && !f.InUpdates():
		return 0, nil, MisplacedError{f.Name, "an update"}
	case where == InCondition && f.InUpdates():
		return 0, nil, MisplacedError{f.Name, "a condition"}
	case f.Op != "":
		return 0, nil, MisplacedError{Function: f.Name}
	}
	arguments, err := Operands(bind, where, trees...)
	return f.Form, arguments, err
}

// Sum builds left + right, or left - right.
func Sum(args expr.Args, left expr.Operand, operator string, right expr.Operand) (expr.Operand, error) {
	form := expr.Plus
	if operator == "-" {
		form = expr.Minus
	}
	return expr.NewCall(form, source.Span{}, args.KindOf, left, right)
}

// IsSum reports whether an operand is a sum, which cannot be a term of another.
func IsSum(o expr.Operand) bool { return o.Form == expr.Plus || o.Form == expr.Minus }

// ListStep reads the index of a list's element.
func ListStep(index string) (expr.Step, error) {
	position, err := strconv.ParseInt(index, 10, 32)
	if err != nil {
		return expr.Step{}, Refusef("List index is not within the allowable range; index: [%.200s]", index)
	}
	return expr.Step{Position: int(position), InList: true}, nil
}
