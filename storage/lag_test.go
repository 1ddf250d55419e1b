package storage

import (
	"testing"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

func TestLagHoldsOnlyTheWritesOnTheirWay(t *testing.T) {
	const window = 10 // writes, one a second
	s := newStore()
	defer s.Close()
	s.Configure(func(settings *backend.Simulation) {
		settings.ManualClock, settings.GSILag, settings.ReadLag = true, window*time.Second, window*time.Second
	})
	keyOn := func(name string) schema.Key {
		return schema.Key{Attributes: []schema.Attribute{{Name: name, Kind: value.KindNumber}}, Partitions: 1}
	}
	def := &schema.Table{
		Definition: schema.Definition{
			Name:    "t",
			Key:     keyOn("id"),
			Indexes: []schema.Index{{Name: "by_n", Key: keyOn("n")}},
		},
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(s.CreateTable(t.Context(), def))
	trees := s.find("t").trees
	// Each write is at most one change in the table and two in the index. Nothing is ever read.
	write := func(n int64) {
		w := backend.Write{Verb: backend.Put, Table: def, Item: value.NewItem(
			value.Attribute{
				Name:  "id",
				Value: value.Int(n % 7 * (n % 40)),
			},
			value.Attribute{Name: "n", Value: value.Int(n % 3)},
		)}
		if n%5 == 0 {
			w.Verb = backend.Delete
		}
		_, err := s.Write(t.Context(), &backend.Batch{Writes: []backend.Write{w}}, &capacity.Usage{})
		check(err)
	}
	held := func() (images, room int) {
		for _, tr := range trees {
			room += cap(tr.lag.queue)
			images += len(tr.lag.keys)
		}
		return images, room
	}

	for n := range int64(1000) {
		write(n + 1)
		if images, room := held(); images == 0 || images > 3*window || room > 12*window {
			t.Fatalf("after %d writes, it holds %d images and room for %d changes", n+1, images, room)
		}
		check(s.Wait(t.Context(), time.Second))
	}
	for i, end := range []func() error{
		func() error { return s.Wait(t.Context(), window*time.Second) },
		func() error { return s.DropTable(t.Context(), "t") },
	} {
		write(int64(1001 + i))
		check(end())
		_, _ = s.Sizes(t.Context(), "t") // a table catches up when it is used
		if images, room := held(); images+room > 0 {
			t.Errorf("with nothing on its way, it holds %d images and room for %d changes", images, room)
		}
	}
}

// A commit may read the clock just before another goroutine stops it at an earlier time.
func TestWithoutLagEvenAWriteFromTheFutureArrives(t *testing.T) {
	tr := newTree(layout{}, &slots.Store{})
	defer tr.free()
	lagging := &simulation{Simulation: backend.Simulation{ReadLag: time.Second}}
	tr.delay(&keys.Operation{}, &entryChange{new: entry{key: "k", item: "item"}}, &commitTime{lagging, time.Microsecond})
	tr.deliverDue(&simulation{})
	if len(tr.lag.keys) > 0 {
		t.Error("it is still on its way, and so would overwrite a later write")
	}
}
