package calc

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

func TestWorkOnLargeValuesStopsWhenCancelled(t *testing.T) {
	text := func(s string) *Node { return &Node{Value: value.String(s)} }
	long, two := text(strings.Repeat("a", 100_000)), &Node{Value: value.Int(2)}
	call := func(f *Function, arguments ...*Node) *Node {
		return &Node{Kind: Call, Function: f, Children: arguments}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, n := range map[string]*Node{
		"repeat":  call(Lookup("repeat"), long, two),
		"||":      call(Operators["||"], long, long),
		"lpad":    call(Lookup("lpad"), long, two),
		"replace": call(Lookup("replace"), long, text("a"), text("b")),
		"LIKE":    NewTest(Like, source.Span{}, long, text("%aaab")),
	} {
		env := &Env{Context: ctx}
		if _, err := env.Eval(n, &Row{}, Lenient); !errors.Is(err, context.Canceled) ||
			len(env.stack) > 0 || env.stackBytes != 0 {
			t.Errorf("%s gave %v, and left %d values of %d bytes", name, err, len(env.stack), env.stackBytes)
		}
	}
}
