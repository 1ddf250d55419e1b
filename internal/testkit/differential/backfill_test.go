package differential

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	keyqlserver "github.com/keyql/keyql/server"
)

const backfill = "UPDATE tickets SET tag = org || '#' || state ALLOW SCAN"

// liveTable is a table of 500 tickets on our own server, which a rival can write to directly.
type liveTable struct {
	*testing.T
	remote, rival *executor.Session
}

// newLiveTable calls beforeUpdate as each UpdateItem arrives, with its number from 1.
func newLiveTable(t *testing.T, beforeUpdate func(l *liveTable, n int64)) *liveTable {
	t.Helper()
	t.Parallel()
	db := open(t, executor.Options{})
	l := &liveTable{T: t, rival: db.Session()}
	handler := keyqlserver.Handler(db)
	var updates atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if beforeUpdate != nil && strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".UpdateItem") {
			beforeUpdate(l, updates.Add(1))
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	l.remote = open(t, executor.Options{Endpoint: server.URL}).Session()
	l.must(l.rival, `CREATE TABLE tickets (org STRING PARTITION KEY, id NUMBER SORT KEY,
		GLOBAL INDEX by_state (state STRING), LOCAL INDEX by_due (org, due NUMBER))`)
	l.must(l.rival, "INSERT INTO tickets SELECT 'o' || n % 5 AS org, n AS id, 'open' AS state FROM generate_series(1, 500) AS n")
	return l
}

// watcher is a client that notes what it is shown and asked.
type watcher struct {
	outcome
	progress  []report.Progress
	questions []string
	refuses   bool
}

func (w *watcher) Progress(p report.Progress) { w.progress = append(w.progress, p) }

func (w *watcher) Confirm(question string) bool {
	w.questions = append(w.questions, question)
	return !w.refuses
}

func (w *watcher) run(ctx context.Context, session *executor.Session, statement string) *watcher {
	var err error
	if w.Summary, err = session.Run(ctx, textOf(statement), w); err != nil {
		w.err = *diag.From(err, "uncoded")
	}
	return w
}

func (l *liveTable) must(session *executor.Session, statement string) *watcher {
	l.Helper()
	w := new(watcher).run(l.Context(), session, statement)
	if w.failed() {
		l.Errorf("%s\n%s", statement, w)
	}
	return w
}

func (l *liveTable) expect(want int, from string) {
	l.Helper()
	if got := len(l.must(l.rival, "SELECT id FROM "+from+" CONSISTENT ALLOW SCAN").rows); got != want {
		l.Errorf("%s has %d items, want %d", from, got, want)
	}
}

func TestAComputedUpdateLosesNoConcurrentWrite(t *testing.T) {
	var race sync.Once // which holds back the other updates until the rival is done
	l := newLiveTable(t, func(l *liveTable, _ int64) {
		race.Do(func() {
			l.must(l.rival, "UPDATE tickets SET state = 'done' WHERE org = 'o1'")
			l.must(l.rival, "UPDATE tickets SET state = 'held' WHERE org = 'o2'")
			l.must(l.rival, "DELETE FROM tickets WHERE org = 'o3'")
		})
	})
	w := l.must(l.remote, "UPDATE tickets SET state = upper(state) WHERE state <> 'held' ALLOW SCAN")
	if w.Count != 300 {
		t.Errorf("%d items were updated, want 300", w.Count)
	}
	l.expect(100, "tickets WHERE state = 'DONE'")
	l.expect(100, "tickets WHERE state = 'held'")
	l.expect(200, "tickets WHERE state = 'OPEN'")
	l.expect(400, "tickets")
}

func TestABackfillShowsProgress(t *testing.T) {
	l := newLiveTable(t, nil)
	progress := l.must(l.remote, backfill).progress
	if !slices.Contains(progress, report.Progress{Task: "writing tickets", Done: 400, Total: 500}) {
		t.Errorf("the progress was %v", progress)
	}
}

func TestAnInterruptedBackfillCanBeRunAgain(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	l := newLiveTable(t, func(_ *liveTable, n int64) {
		if n == 250 {
			interrupt()
		}
	})
	stopped := new(watcher).run(ctx, l.remote, backfill)
	if stopped.err.Code != diag.Cancelled || !strings.Contains(stopped.err.Message, "items had been updated") {
		t.Errorf("the interruption gave %s", stopped)
	}
	l.must(l.remote, backfill)
	l.expect(500, "tickets WHERE tag = org || '#open'")
}

func TestAWriteThatIsNotByFullKeyAsks(t *testing.T) {
	l := newLiveTable(t, nil)
	for statement, want := range map[string]string{
		backfill: "Update 500 items of table tickets, found by a scan of table tickets",
		"UPDATE tickets SET tag = 'x' WHERE org = 'o1'":                 "Update 100 items of table tickets, found by a query of table tickets",
		"DELETE FROM tickets USING INDEX by_state WHERE state = 'open'": "Delete 500 items of table tickets, found by a query of global index by_state",
	} {
		w := (&watcher{refuses: true}).run(t.Context(), l.remote, statement)
		if w.err.Code != diag.Cancelled || len(w.questions) != 1 || !strings.HasPrefix(w.questions[0], want) {
			t.Errorf("%s asked %q, and gave %s", statement, w.questions, w)
		}
	}
	l.expect(500, "tickets WHERE tag IS MISSING")
	if w := l.must(l.remote, "DELETE FROM tickets WHERE org = 'o1' AND id IN (1, 6)"); w.questions != nil {
		t.Errorf("a write by full key asked %q", w.questions)
	}
}

func TestARebuildCopiesTheLiveTableAndKeepsIt(t *testing.T) {
	l := newLiveTable(t, nil)
	l.must(l.remote, "CREATE TABLE notes (org STRING PARTITION KEY, id NUMBER SORT KEY, text STRING, LOCAL INDEX by_due (org, due NUMBER))")
	l.must(l.remote, "INSERT INTO notes SELECT * FROM tickets")
	l.must(l.remote, `CREATE TABLE IF NOT EXISTS tickets (org STRING PARTITION KEY, id NUMBER SORT KEY, title STRING,
		GLOBAL INDEX by_state (state STRING), LOCAL INDEX by_due (org, due NUMBER))`)
	for _, table := range []string{"tickets", "notes"} { // one that the run declared again, and one that it made
		refusal := new(watcher).run(t.Context(), l.remote, "DROP INDEX by_due ON "+table).err
		if refusal.Code != diag.LSIDrop || strings.Contains(refusal.Hint, "DROP TABLE") {
			t.Fatalf("got %s, with the hint %s", refusal.Code, refusal.Hint)
		}
		_, fix, _ := strings.Cut(refusal.Hint, "\n")
		for statement := range strings.SplitSeq(strings.TrimSuffix(fix, ";"), ";\n") {
			l.must(l.remote, statement)
		}
		l.expect(500, table)
		l.expect(500, table+"_new")
	}
}

func TestAdviceNeverDropsALiveTable(t *testing.T) {
	l := newLiveTable(t, nil)
	l.must(l.rival, "UPDATE tickets SET score = id, note = repeat('x', 2000) ALLOW SCAN")
	for range 5 {
		l.must(l.remote, "SELECT * FROM tickets WHERE org = 'o1' AND score = 6 CONSISTENT")
	}
	var fixes string
	for _, finding := range l.must(l.remote, "ADVISE").rows {
		fixes += finding.Get("fix").Text()
	}
	if strings.Contains(fixes, "DROP TABLE") || !strings.Contains(fixes, "INSERT INTO tickets_new SELECT") {
		t.Errorf("the fixes are:\n%s", fixes)
	}
}

func TestCopiesUpsertsChecksAndPagesAgree(t *testing.T) {
	p := newPair(t)
	p.must(
		"CREATE TABLE tickets (org STRING PARTITION KEY, id NUMBER SORT KEY)",
		"INSERT INTO tickets SELECT 'o' AS org, n AS id FROM generate_series(1, 60) AS n",
		"INSERT INTO tickets SELECT org, id + 30 AS id FROM tickets ON CONFLICT DO NOTHING",
		"REPLACE INTO tickets SELECT org, id, id * 2 AS twice FROM tickets WHERE org = 'o' AND id < 5",
		"INSERT INTO tickets (org, id) VALUES ('o', 1), ('p', 1) ON CONFLICT DO NOTHING",
		"UPSERT tickets ADD views 1 WHERE org = 'q' AND id = 1 RETURNING NEW",
		"UPSERT tickets SET views = coalesce(views, 1) * 3 WHERE org = 'q' AND id IN (1, 2)",
		"SELECT * FROM tickets WHERE org = 'o' PAGE 7",
		"SELECT * FROM tickets WHERE org = 'o' ORDER BY id DESC PAGE 7 AFTER {org: 'o', id: 9}",
		"BEGIN", "EXISTS (SELECT * FROM tickets WHERE org = 'p' AND id = 1)",
		"NOT EXISTS (SELECT * FROM tickets WHERE org = 'p' AND id = 2)", "DELETE FROM tickets WHERE org = 'o' AND id = 1", "COMMIT",
	)
	p.run("BEGIN", "EXISTS (SELECT * FROM tickets WHERE org = 'p' AND id = 9)", "DELETE FROM tickets WHERE org = 'o' AND id = 2", "COMMIT")
	p.must("SELECT * FROM tickets ORDER BY org, id")
}
