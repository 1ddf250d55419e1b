package expr_test

import (
	"testing"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

func mapOf(name string, v value.Value) value.Value {
	return value.Map(value.NewItem(value.Attribute{Name: name, Value: v}))
}

func TestAProjectionKeepsTheNesting(t *testing.T) {
	list := value.List(value.Int(0), value.Int(1), value.Map(mapOf("x", value.Int(2)).Item().With("y", value.Int(3))))
	item := mapOf("list", list).Item().With("map", mapOf("inner", value.Int(4))).With("other", value.Null())
	at := func(position int) expr.Step { return expr.Step{Position: position, InList: true} }
	projection, err := expr.NewProjection([]expr.Path{
		{Attribute: "list", Steps: []expr.Step{at(2), {Key: "y"}}},
		{Attribute: "list", Steps: []expr.Step{at(9)}},
		{Attribute: "list", Steps: []expr.Step{at(0)}},
		{Attribute: "map", Steps: []expr.Step{{Key: "absent"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := projection.Of(item).String(); got != "{'list': [0, {'y': 3}]}" {
		t.Errorf("got %s", got)
	}
}

func TestAProjectionRefusesPathsThatClash(t *testing.T) {
	inMap := expr.Path{Attribute: "a", Steps: []expr.Step{{Key: "b"}}}
	inList := expr.Path{Attribute: "a", Steps: []expr.Step{{InList: true}}}
	clashes := map[fault.Reason]expr.Path{fault.PathsOverlap: {Attribute: "a"}, fault.PathsConflict: inList}
	for reason, other := range clashes {
		if _, err := expr.NewProjection([]expr.Path{inMap, other}); !fault.Is(err, reason) {
			t.Errorf("with %s: got %v", other, err)
		}
	}
}

func TestALongListMayHaveItsValuesInAnySlots(t *testing.T) {
	operands := []expr.Operand{expr.Attribute("n")}
	var args expr.Args
	for n := range int64(50) {
		operands = append(operands, expr.Operand{Form: expr.Literal, Slot: len(args)})
		args = append(args, value.Int(100-2*n), value.Int(99-2*n))
	}
	in := expr.NewTest(expr.In, operands...)
	if err := in.Prepare(args); err != nil {
		t.Fatal(err)
	}
	for n := range int64(100) {
		if got := in.Holds(mapOf("n", value.Int(n+1)).Item(), args); got != (n%2 == 1) {
			t.Errorf("%d: got %t", n+1, got)
		}
	}
}
