package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// fakeRemote stands for DynamoDB. It keeps its items in the embedded store, and enforces no promise.
// A call of a method that it does not define panics.
type fakeRemote struct {
	backend.Remote
	store        backend.Backend
	refusesWrite func(*backend.Write) bool // whether a write's condition is beyond it; nil for none
	afterGet     func()                    // another client's turn
	vetErr       error
	expired      []string
}

func (f *fakeRemote) Describe(ctx context.Context, table string) (*schema.Table, error) {
	return f.store.Describe(ctx, table)
}

func (f *fakeRemote) Get(ctx context.Context, get *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	if f.afterGet != nil {
		defer f.afterGet()
	}
	return f.store.Get(ctx, get, page, usage)
}

func (f *fakeRemote) Read(ctx context.Context, read *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	billed := *read
	billed.Billing = backend.Metered
	return f.store.Read(ctx, &billed, page, usage)
}

func (f *fakeRemote) Write(ctx context.Context, b *backend.Batch, usage *capacity.Usage) ([]backend.Outcome, error) {
	sent := *b
	sent.Writes = slices.Clone(b.Writes)
	for i := range sent.Writes {
		sent.Writes[i].KeepPromises = false
	}
	return f.store.Write(ctx, &sent, usage)
}

func (f *fakeRemote) Accepts(w *backend.Write) bool {
	return f.refusesWrite == nil || !f.refusesWrite(w)
}

func (f *fakeRemote) Expire(table string) { f.expired = append(f.expired, table) }

func (f *fakeRemote) Vet(_ context.Context, table string, usage *capacity.Usage) error {
	usage.Add(capacity.Units{Table: table, Read: 3})
	return f.vetErr
}

// fixture is one table, behind an embedded engine and a remote one. Its key is the number id.
// Its index has the key (a, b), and promises that an item with a has b.
type fixture struct {
	t                *testing.T
	embedded, remote *Engine
	fake             *fakeRemote
	table            *schema.Table
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, items ...value.Item) *fixture {
	t.Helper()
	embedded, err := Open(t.Context(), Options{})
	must(t, err)
	t.Cleanup(func() { must(t, embedded.Close()) })
	key := func(kind value.Kind, names ...string) schema.Key {
		k := schema.Key{Partitions: 1}
		for _, name := range names {
			k.Attributes = append(k.Attributes, schema.Attribute{Name: name, Kind: kind})
		}
		return k
	}
	table, err := schema.Build(schema.Definition{
		Name: "things", Key: key(value.KindNumber, "id"),
		Indexes: []schema.Index{{Name: "by_a", Key: key(value.KindString, "a", "b"), KeysTogether: true}},
	})
	must(t, err)
	must(t, embedded.CreateTable(t.Context(), table))
	table, err = embedded.Describe(t.Context(), table.Name)
	must(t, err)
	fake := &fakeRemote{store: embedded.Backend}
	f := &fixture{t: t, embedded: embedded, remote: &Engine{Backend: fake, remote: fake}, fake: fake, table: table}
	for _, item := range items {
		f.store(item)
	}
	return f
}

// item returns an item with a key and with string attributes, given as a name and then its value.
func item(id int, pairs ...string) value.Item {
	made := value.Item("").With("id", value.Int(int64(id)))
	for pair := range slices.Chunk(pairs, 2) {
		made = made.With(pair[0], value.String(pair[1]))
	}
	return made
}

func (f *fixture) put(item value.Item) backend.Write {
	return backend.Write{Verb: backend.Put, Table: f.table, Item: item}
}

// store puts an item as another client would.
func (f *fixture) store(item value.Item) {
	_, err := f.embedded.Write(f.t.Context(), &backend.Batch{Writes: []backend.Write{f.put(item)}}, new(capacity.Usage))
	must(f.t, err)
}

// scan returns the items in key order.
func (f *fixture) scan(e *Engine) (items []value.Item) {
	visit := func(page *backend.Page) error {
		items = append(items, page.Items...)
		return nil
	}
	must(f.t, e.ScanInSegments(f.t.Context(), backend.Read{Table: f.table, Limit: 3}, new(capacity.Usage), visit))
	slices.SortFunc(items, func(a, b value.Item) int { return value.Compare(a.Get("id"), b.Get("id")) })
	return items
}

func (f *fixture) expectItems(want ...value.Item) {
	f.t.Helper()
	if got := f.scan(f.embedded); !slices.Equal(got, want) {
		f.t.Errorf("the table holds %v, want %v", got, want)
	}
}

func TestAScanInSegmentsGivesEachItemOnce(t *testing.T) {
	var items []value.Item
	for id := range 50 {
		items = append(items, item(id))
	}
	f := newFixture(t, items...)
	if got := f.scan(f.remote); !slices.Equal(got, items) {
		t.Errorf("got %v", got)
	}
}

func TestDroppingForgetsUnits(t *testing.T) {
	e := newFixture(t).embedded
	e.Meter.Add(capacity.Usage{{Table: "things", Write: 1}, {Table: "things", Index: "by_a", Write: 2}})
	must(t, e.DropIndex(t.Context(), "things", "by_a"))
	if e.Meter.Of("things", "by_a").Write != 0 || e.Meter.Of("things", "").Write != 1 {
		t.Error("dropping an index must forget its units, and only those")
	}
	must(t, e.DropTable(t.Context(), "things"))
	if e.Meter.Of("things", "").Write != 0 {
		t.Error("a dropped table kept its units")
	}
}

func TestWhenAPlanIsMadeAgain(t *testing.T) {
	for _, c := range []struct {
		name              string
		remote, doubt     bool
		planErr, vetErr   error
		attempts, expired int
		units             float64
	}{
		{name: "embedded", doubt: true, planErr: diag.IndexNotFound, attempts: 1},
		{name: "remote", remote: true, attempts: 1},
		{name: "an unknown index", remote: true, planErr: diag.IndexNotFound, attempts: 2, expired: 1},
		{name: "an unchecked index", remote: true, doubt: true, attempts: 2, units: 3},
		{name: "a check that fails", remote: true, doubt: true, vetErr: diag.Remote, attempts: 1, units: 3},
	} {
		f, attempts := newFixture(t), 0
		e := f.embedded
		if c.remote {
			e, f.fake.vetErr = f.remote, c.vetErr
		}
		vetting, err := e.Plan(t.Context(), func(catalog *Catalog) error {
			attempts++
			_, err := catalog.Describe("things")
			must(t, err)
			if c.doubt {
				catalog.Doubt("things")
			}
			return c.planErr
		})
		if !errors.Is(err, c.planErr) || !errors.Is(vetting.Err, c.vetErr) {
			t.Errorf("%s: got %v, and %v from the check", c.name, err, vetting.Err)
		}
		if attempts != c.attempts || len(f.fake.expired) != c.expired {
			t.Errorf("%s: %d attempts, expiring %v", c.name, attempts, f.fake.expired)
		}
		if metered := e.Meter.Of("things", "").Read; vetting.ReadUnits != c.units || metered != c.units {
			t.Errorf("%s: %v units reported and %v metered, want %v", c.name, vetting.ReadUnits, metered, c.units)
		}
	}
}

func TestASurveyIsFreeWhenEmbeddedAndBoundedWhenRemote(t *testing.T) {
	f := newFixture(t, item(70, "rare", "x"))
	for id := range 70 { // 7 MB come before the rare attribute
		f.store(item(id, "padding", strings.Repeat("x", 100<<10)))
	}
	survey := f.embedded.NewSurvey(f.table)
	found, err := survey.FindAnywhere(t.Context(), "rare")
	if err != nil || !found || survey.ReadUnits() != 0 || !f.embedded.HasSeen(f.table, "rare") {
		t.Errorf("embedded: found is %v, for %v units: %v", found, survey.ReadUnits(), err)
	}

	survey = f.remote.NewSurvey(f.table)
	for _, attribute := range []string{"rare", "absent"} { // the second search reads nothing
		found, err = survey.FindAnywhere(t.Context(), attribute)
		// It reads 4 MB and the rest of the last page, at 256 units a MB.
		units := survey.ReadUnits()
		if err != nil || found || units < 1024 || units > 1024+281 || f.remote.Meter.Of("things", "").Read != units {
			t.Errorf("remote, %s: found is %v, for %v units: %v", attribute, found, units, err)
		}
	}
}

func TestAServerThrottlesOnlyIfAsked(t *testing.T) {
	e := newFixture(t).embedded
	restore := e.SaveThrottle()
	e.KeepThrottle()
	e.RelaxThrottle()
	if !e.Simulation().Throttle {
		t.Error("the user's choice was overruled")
	}
	restore()
	e.RelaxThrottle()
	if e.Simulation().Throttle {
		t.Error("a choice that was undone still holds")
	}
}
