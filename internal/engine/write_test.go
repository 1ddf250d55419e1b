package engine

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

// set returns an update of item 1, which sets an attribute or, if the value is missing, removes it.
func (f *fixture) set(attribute string, v value.Value) backend.Write {
	action := expr.Action{Verb: expr.Set, Path: expr.Path{Attribute: attribute}}
	if v.Missing() {
		action.Verb = expr.Remove
	}
	return backend.Write{
		Verb: backend.Update, KeepPromises: true, Table: f.table, Item: item(1),
		Condition: backend.ItemExists(f.table), Update: expr.Update{action}, Args: expr.Args{v},
	}
}

func (f *fixture) write(e *Engine, mode backend.Mode, writes ...backend.Write) ([]backend.Outcome, error) {
	return e.Write(f.t.Context(), &backend.Batch{Writes: writes, Mode: mode}, new(capacity.Usage))
}

func TestBothBackEndsKeepPromises(t *testing.T) {
	x, both := value.String("x"), item(1, "a", "x", "b", "x")
	for _, c := range []struct {
		name          string
		before, after value.Item
		attribute     string
		value         value.Value
		want          error
		gets          int // that the remote engine pays for
	}{
		{"another attribute", item(1), item(1, "c", "x"), "c", x, nil, 0},
		{"a beside b", item(1, "b", "x"), both, "a", x, nil, 1},
		{"a without b", item(1), item(1), "a", x, diag.Constraint, 1},
		{"b removed from a", both, both, "b", value.Value{}, diag.Constraint, 1},
		{"a of the wrong type", both, both, "a", value.Int(1), diag.KeyType, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, mode := range []backend.Mode{backend.StopAtFailure, backend.Transaction} {
				f, gets := newFixture(t), 0
				f.fake.afterGet = func() { gets++ }
				for _, e := range []*Engine{f.embedded, f.remote} {
					f.store(c.before)
					if _, err := f.write(e, mode, f.set(c.attribute, c.value)); !errors.Is(err, c.want) {
						t.Errorf("mode %d, remote %v: got %v, want %v", mode, e.IsRemote(), err, c.want)
					}
					f.expectItems(c.after)
				}
				if gets != c.gets {
					t.Errorf("mode %d: %d gets, want %d", mode, gets, c.gets)
				}
			}
		})
	}
}

func TestAPromiseSurvivesAWriteBetweenTheReadAndTheUpdate(t *testing.T) {
	for mode, want := range map[backend.Mode]error{
		backend.StopAtFailure: diag.Constraint, // from the second read
		backend.Transaction:   diag.TransactionCancelled,
	} {
		f := newFixture(t, item(1, "b", "x"))
		f.fake.afterGet = func() { f.store(item(1)) }
		if _, err := f.write(f.remote, mode, f.set("a", value.String("x"))); !errors.Is(err, want) {
			t.Errorf("mode %d: got %v, want %v", mode, err, want)
		}
		f.expectItems(item(1))
	}
}

func TestAnItemThatKeepsChangingIsGivenUp(t *testing.T) {
	f, gets := newFixture(t, item(1, "b", "0")), 0
	f.fake.afterGet = func() {
		gets++
		f.store(item(1, "b", strconv.Itoa(gets)))
	}
	if _, err := f.write(f.remote, backend.StopAtFailure, f.set("a", value.String("x"))); !errors.Is(err, diag.Remote) {
		t.Errorf("got %v, want %v", err, diag.Remote)
	}
	f.expectItems(item(1, "b", strconv.Itoa(guardAttempts)))
}

func TestAConditionThatDynamoDBCannotTestIsTestedHere(t *testing.T) {
	for stored, want := range map[string]backend.Status{"yes": backend.Made, "no": backend.Failed} {
		f := newFixture(t, item(1, "c", stored))
		f.fake.refusesWrite = func(w *backend.Write) bool { return w.Condition.Op == expr.In }
		w := f.set("d", value.String("yes"))
		w.Condition = expr.NewTest(expr.In, expr.Attribute("c"), expr.Operand{Form: expr.Literal})
		outcomes, err := f.write(f.remote, backend.SkipFailures, w)
		changed := !f.scan(f.embedded)[0].Get("d").Missing()
		if err != nil || outcomes[0].Status != want || changed != (want == backend.Made) {
			t.Errorf("with %q stored: got %+v and %v, and changed is %v", stored, outcomes, err, changed)
		}
	}
}

func TestARemoteBatchThatIsSureToFailSendsNothing(t *testing.T) {
	for want, last := range map[error]value.Item{
		diag.KeySize:              item(2, "a", "", "b", "x"),
		diag.TransactionCancelled: item(1),
	} {
		f := newFixture(t)
		insert := f.put(last)
		insert.Condition = backend.ItemExists(f.table).Negated()
		_, err := f.write(f.remote, backend.StopAtFailure, f.put(item(1)), insert)
		if about, ok := errors.AsType[*backend.ItemError](err); !ok || about.Position != 1 || !errors.Is(err, want) {
			t.Errorf("got %v, want %v for the second write", err, want)
		}
		f.expectItems()
	}
}

func TestARemoteBatchThatFailsMidwaySaysWhatWasMade(t *testing.T) {
	f := newFixture(t, item(2, "c", "old"))
	insert := f.put(item(2))
	insert.Condition = backend.ItemExists(f.table).Negated()
	outcomes, err := f.write(f.remote, backend.StopAtFailure, f.put(item(1)), insert, f.put(item(3)))
	var made []bool
	for _, outcome := range outcomes {
		made = append(made, outcome.Status == backend.Made)
	}
	if !errors.Is(err, diag.TransactionCancelled) || !slices.Equal(made, []bool{true, false, false}) {
		t.Errorf("got %+v and %v", outcomes, err)
	}
	f.expectItems(item(1), item(2, "c", "old"))
}
