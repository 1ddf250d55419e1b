package schema

import (
	"errors"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

var notNull, together = Promise{NotNull: "n"}, Promise{KeysTogether: "g"}

func promising(t *testing.T) *Table {
	t.Helper()
	table := build(t, define(global("g", str("x"), str("y")), global("h", str("n"))))
	for _, p := range []Promise{notNull, notNull, together, {NotNull: "pk"}} {
		var err error
		if table, err = table.WithPromise(p); err != nil {
			t.Fatal(err)
		}
	}
	return table
}

func TestWhichItemsBreakAPromise(t *testing.T) {
	table := promising(t)
	for _, c := range []struct {
		promise Promise
		item    value.Item
		want    bool
	}{
		{notNull, "", false},
		{notNull, keyed, true},
		{notNull, keyed.With("n", value.Null()), true},
		{notNull, keyed.With("n", value.Bool(false)), false},
		{together, keyed, false},
		{together, keyed.With("y", text(1)), false},
		{together, keyed.With("x", text(1)), true},
		{together, keyed.With("x", text(1)).With("y", text(1)), false},
	} {
		if got := table.Breaks(c.item, c.promise); got != c.want {
			t.Errorf("%s breaks %s: got %v", c.item, c.promise, got)
		}
	}
}

func TestAWriteMayBreakOnlyWhatItsItemAlreadyBroke(t *testing.T) {
	good := keyed.With("n", text(1))
	for _, c := range []struct {
		before, after value.Item
		want          error
	}{
		{"", good, nil},
		{"", keyed, diag.Constraint},
		{good, keyed, diag.Constraint},
		{keyed, keyed.With("other", text(1)), nil},
		{keyed, keyed.With("x", text(1)), diag.Constraint},
		{"", keyed.With("n", value.Null()), diag.Constraint}, // not key_type, whose hint is to leave n out
		{"", keyed.With("n", value.Int(1)), diag.KeyType},
	} {
		if err := promising(t).CheckItemAndPromises(c.before, c.after); !errors.Is(err, c.want) {
			t.Errorf("%s to %s: got %v, want %v", c.before, c.after, err, c.want)
		}
	}
}

func TestPromisesAndWhatIsKnownOfThem(t *testing.T) {
	table := promising(t)
	broken := table.Doubting(together).Tested(together, true)
	for _, c := range []struct {
		name      string
		got, want []Promise
	}{
		{"all, each once", table.Promises(), []Promise{notNull, together}},
		{"of the table", table.PromisesFor(nil), []Promise{notNull}},
		{"of g", table.PromisesFor(table.Index("g")), []Promise{together}},
		{"of h", table.PromisesFor(table.Index("h")), []Promise{notNull}},
		{"taken back", table.WithoutPromise(together).Promises(), []Promise{notNull}},
		{"untested", table.Doubting(together).Untested, []Promise{together}},
		{"tested", broken.Untested, nil},
		{"broken", broken.Broken, []Promise{together}},
		{"repaired", broken.Tested(together, false).Broken, nil},
		{"broken, then taken back", broken.WithoutPromise(together).Broken, nil},
		{"broken, then its index dropped", broken.Without("g").Broken, nil},
		{"trusted", broken.Trusting(together).Trusted, []Promise{together}},
		{"trusted, but never made", table.Trusting(Promise{NotNull: "z"}).Trusted, nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}
