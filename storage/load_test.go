package storage_test

import (
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// loadThen loads an item from a source that stands still, before it ends, until meanwhile has returned.
func (s *seam) loadThen(table *schema.Table, item value.Item, meanwhile func()) error {
	rows := func(yield func(backend.Row, error) bool) {
		yield(backend.Row{Item: item, Line: 1}, nil)
		meanwhile()
	}
	_, err := s.Load(s.t.Context(), &backend.Load{Table: table, Rows: rows}, &capacity.Usage{})
	return err
}

func TestALoadThatWaitsForRowsHoldsUpNobody(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	s.must(s.loadThen(table, point(1, 1, 1), func() {
		s.put(table, point(2, 2, 2))
		s.wantItems(s.get(lookup(table, 1, 1), lookup(table, 2, 2)), "", point(2, 2, 2))
	}))
	s.wantItems(s.scan(table), point(1, 1, 1), point(2, 2, 2))
}

func TestALoadIsCheckedAgainstWhatChangedWhileItWasRead(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points")
	s.wantCode(s.loadThen(table, keyAt(1, 1).With("n", value.String("one")), func() {
		_, err := s.CreateIndex(t.Context(), "points", globalByN, &capacity.Usage{})
		s.must(err)
	}), diag.KeyType)
	s.wantCode(s.loadThen(table, point(1, 1, 1), func() { s.put(table, point(1, 1, 2)) }), diag.DuplicateKey)
	s.wantItems(s.scan(table), point(1, 1, 2))
	s.wantCode(s.loadThen(table, point(2, 2, 2), func() {
		s.must(s.DropTable(t.Context(), "points"))
		s.create("points")
	}), diag.TableNotFound)
}

func TestALoadLagsLikeAnyWrite(t *testing.T) {
	s := seamInMemory(t)
	table := s.create("points", globalByN)
	s.put(table, point(1, 1, 1))
	s.Configure(func(settings *backend.Simulation) { settings.GSILag, settings.ReadLag = time.Second, time.Second })
	loaded := []value.Item{point(1, 1, 2), point(2, 2, 3)}
	_, err := s.Load(
		t.Context(),
		&backend.Load{Table: table, Rows: rowsOf(loaded...), Replace: true},
		&capacity.Usage{},
	)
	s.must(err)
	s.wantItems(s.scan(table), loaded...)
	for _, want := range [][]value.Item{{point(1, 1, 1)}, loaded} {
		s.wantItems(s.readAll(backend.Read{Table: table}), want...)
		s.wantItems(s.readAll(backend.Read{Table: table, Index: table.Index("by_n")}), want...)
		s.must(s.Wait(t.Context(), time.Second))
	}
}

func TestALoadKeepsToTheCollectionLimit(t *testing.T) {
	local := schema.Index{Name: "by_n", Local: true, Key: numberKey("x", "n")}
	padded := point(1, 0, 0).With("padding", value.String(strings.Repeat("x", 200)))
	// Each point takes a little over 100 bytes in the table, and as much in the index.
	limited := func(t *testing.T) *seam {
		s := seamOnFile(t)
		s.Configure(func(settings *backend.Simulation) { settings.CollectionLimit = 1000 })
		return s
	}
	for name, c := range map[string]struct {
		stored, loaded []value.Item
		fits           bool
	}{
		"into an empty table":   {loaded: column(1, 5)},
		"beside stored items":   {stored: column(1, 3), loaded: column(1, 5)[3:]},
		"over a stored item":    {stored: column(1, 4), loaded: []value.Item{padded}},
		"up to the limit":       {stored: column(1, 3), loaded: column(1, 4), fits: true},
		"into other partitions": {stored: column(1, 4), loaded: append(column(2, 4), column(3, 4)...), fits: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := limited(t)
			table := s.create("points", local)
			for _, item := range c.stored {
				s.put(table, item)
			}
			load := backend.Load{Table: table, Rows: rowsOf(c.loaded...), Replace: true}
			_, err := s.Load(t.Context(), &load, &capacity.Usage{})
			if c.fits {
				s.must(err)
				return
			}
			s.wantCode(err, diag.CollectionLimit)
			s.wantItems(s.scan(table), c.stored...)
			s.reopen()
			s.wantItems(s.scan(table), c.stored...)
		})
	}
	t.Run("into a new table", func(t *testing.T) {
		s := limited(t)
		def := schema.Definition{Name: "points", Key: numberKey("x", "y"), Indexes: []schema.Index{local}}
		load := backend.Load{Table: &schema.Table{Definition: def}, Rows: rowsOf(column(1, 5)...)}
		_, err := s.CreateAll(t.Context(), []backend.Load{load}, &capacity.Usage{})
		s.wantCode(err, diag.CollectionLimit)
		_, err = s.Describe(t.Context(), "points")
		s.wantCode(err, diag.TableNotFound)
	})
}

func TestLoadedItemsReachTheStreamAndExpire(t *testing.T) {
	s := seamInMemory(t)
	s.create("points")
	s.must(s.SetOptions(t.Context(), "points", func(o *schema.Options) { o.TTL, o.Stream = "n", schema.NewImage }))
	table, err := s.Describe(t.Context(), "points")
	s.must(err)
	now := int(s.Now().Unix())
	brief, lasting := point(1, 1, now+60), point(1, 2, now+3600)
	_, err = s.Load(t.Context(), &backend.Load{Table: table, Rows: rowsOf(brief, lasting)}, &capacity.Usage{})
	s.must(err)

	changes, err := s.Changes(t.Context(), "points", 10)
	s.must(err)
	var images []value.Item
	for _, change := range changes {
		images = append(images, change.New)
	}
	s.wantItems(images, brief, lasting)

	s.must(s.Wait(t.Context(), 2*time.Minute))
	s.wantItems(s.scan(table), lasting)
}
