package storage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/value"
)

func (s *seam) wantBacklogPanic(request func()) {
	s.t.Helper()
	defer func() {
		s.t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, "panic while ordering a table's keys") ||
			!strings.Contains(got, "countPartition") {
			s.t.Fatalf("got %s, want the backlog's panic with its stack", got)
		}
	}()
	request()
}

func TestAPanicInTheBacklogReachesOnlyItsTablesReaders(t *testing.T) {
	s := seamInMemory(t)
	broken, other := s.create("broken"), s.create("other")
	s.Configure(func(settings *backend.Simulation) { settings.ReadLag = time.Second })
	s.put(broken, column(1, 5000)...) // enough to fill a batch when they arrive
	storage.BreakBacklog(s.Simulator, "broken")
	s.must(s.Wait(t.Context(), time.Second))
	for range 2 {
		s.wantBacklogPanic(func() { s.get(lookup(broken, 1, 1), lookup(other, 1, 1)) })
		s.wantBacklogPanic(func() { s.scan(broken) })
	}
	s.put(other, point(1, 1, 1))
	s.wantItems(s.scan(other), point(1, 1, 1))
	s.must(s.DropTable(t.Context(), "broken"))
	s.wantItems(s.scan(s.create("broken")))
}

func TestAPanicInTheBacklogLosesNoCommit(t *testing.T) {
	s := seamOnFile(t)
	broken, other := s.create("broken"), s.create("other")
	storage.BreakBacklog(s.Simulator, "broken")
	many := column(1, 5000)
	s.must(s.write(t.Context(), backend.SkipFailures, append(puts(broken, many...), puts(other, point(1, 1, 1))...)...))
	s.wantItems(s.scan(other), point(1, 1, 1))

	var last value.Item
	for n := range 10 { // enough garbage for a compaction, which must read every table
		last = point(1, 1, n).With("padding", value.String(strings.Repeat("x", 200<<10)))
		s.put(other, last)
	}
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "panic while ordering a table's keys") {
		t.Fatalf("got the warnings %q, want one of the panic", s.warnings)
	}
	s.reopen()
	s.wantItems(s.scan(broken), many...)
	s.wantItems(s.scan(other), last)
}
