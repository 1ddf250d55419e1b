package expr

import (
	"math/rand/v2"
	"testing"

	"github.com/keyql/keyql/value"
)

func TestACompiledConditionHoldsOfTheSameItems(t *testing.T) {
	values := Args{
		{}, value.Null(), value.Bool(true), value.List(value.Int(1)), value.String(""), value.String("1"),
		value.String("10"), value.Binary([]byte("1")), value.Int(-10), value.Int(-9), value.Int(1), value.Int(10),
	}
	ops := []Op{Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, BeginsWith, Contains}
	random := rand.New(rand.NewPCG(1, 2))
	var draw func(depth int) *Condition
	draw = func(depth int) *Condition {
		if op := []Op{And, Or, Not, ""}[random.IntN(4)]; depth > 0 && op != "" {
			return &Condition{Op: op, Terms: []*Condition{draw(depth - 1), draw(depth - 1)}}
		}
		subject := Attribute([]string{"a", "b"}[random.IntN(2)])
		return NewTest(ops[random.IntN(len(ops))], subject, Operand{Slot: 1 + random.IntN(len(values)-1)})
	}

	for range 500 {
		condition := draw(random.IntN(3))
		compiled := condition.Compile(values)
		for _, a := range values {
			for _, b := range values {
				item := value.Item("").With("a", a).With("b", b)
				if got := compiled(item); got != condition.Holds(item, values) {
					t.Fatalf("%q is %v of %s once compiled", condition.AppendShape(nil), got, item)
				}
			}
		}
	}
}
