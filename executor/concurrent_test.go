package executor_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// These tests show the most under the race detector: go test -race -run Goroutines ./executor

// crowd is goroutines that share a database file, each with its own session.
type crowd struct {
	sync.WaitGroup
	t    *testing.T
	path string
	db   *executor.DB
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{t: t, path: filepath.Join(t.TempDir(), "bank.db")}
	c.open()
	c.member().do(`CREATE TABLE accounts (bank STRING, id NUMBER, balance NUMBER, PRIMARY KEY (bank, id),
		LOCAL INDEX by_balance (balance), GLOBAL INDEX by_id (id, balance))`)
	return c
}

func (c *crowd) open() {
	db, err := executor.Open(c.t.Context(), executor.Options{Path: c.path, Sync: "second",
		Warn: func(text string) { c.t.Error(text) }})
	if err != nil {
		c.t.Fatal(err)
	}
	c.db = db
	c.t.Cleanup(func() { _ = db.Close() })
}

func (c *crowd) reopen() {
	if err := c.db.Close(); err != nil {
		c.t.Fatal(err)
	}
	c.open()
}

const crowdRounds = 60

// repeat starts a goroutine that works for each round.
func (c *crowd) repeat(work func(m crowdMember, round int)) {
	c.Go(func() {
		m := c.member()
		for round := 0; round < crowdRounds && !c.t.Failed(); round++ {
			work(m, round)
		}
	})
}

type crowdMember struct {
	t       *testing.T
	session *executor.Session
}

func (c *crowd) member() crowdMember { return crowdMember{c.t, c.db.Session()} }

// try returns a statement's rows, and whether it succeeded. It may fail only with the given codes.
func (m crowdMember) try(statement string, allowed ...diag.Code) (rows []value.Item, ok bool) {
	for row, err := range m.session.Query(m.t.Context(), statement) {
		if err != nil {
			if !slices.ContainsFunc(allowed, func(code diag.Code) bool { return errors.Is(err, code) }) {
				m.t.Errorf("%.80s: %v", statement, err)
			}
			return nil, false
		}
		rows = append(rows, row)
	}
	return rows, true
}

func (m crowdMember) do(format string, args ...any) []value.Item {
	rows, _ := m.try(fmt.Sprintf(format, args...))
	return rows
}

func (m crowdMember) wantBalances(from string, accounts, total int) {
	rows, sum := m.do("SELECT balance FROM accounts %s", from), 0
	for _, row := range rows {
		balance, _ := strconv.Atoi(row.Get("balance").Text())
		sum += balance
	}
	if len(rows) != accounts || sum != total {
		m.t.Errorf("%s: got %d in %d accounts, want %d in %d", from, sum, len(rows), total, accounts)
	}
}

func (m crowdMember) checkIndexes() {
	for _, row := range m.do("CHECK TABLE accounts") {
		if !row.Get("ok").Bool() {
			m.t.Errorf("got %s", row)
		}
	}
}

func TestGoroutinesSeeWholeStatementsAndLoseNone(t *testing.T) {
	const writers, accounts = 4, 5
	c := newCrowd(t)
	for id := range accounts {
		c.member().do("INSERT INTO accounts VALUES ('main', %d, 0)", id)
	}
	c.member().do("INSERT INTO accounts VALUES ('counter', -1, 0)")
	var claims atomic.Int32
	for writer := range writers {
		c.repeat(func(m crowdMember, round int) {
			const move = "UPDATE accounts SET balance = balance + %d WHERE bank = 'main' AND id = %d"
			m.do("BEGIN")
			m.do(move, -round, writer)
			m.do(move, round, writer+1)
			m.do("COMMIT")
			m.do("UPDATE accounts SET balance = balance + 1 WHERE bank = 'counter'")
			if _, ok := m.try(fmt.Sprintf("INSERT INTO accounts VALUES ('claimed', %d, 1)",
				accounts+round), diag.DuplicateKey); ok {
				claims.Add(1)
			}
		})
	}
	// Each of these reads is one page, and so one moment.
	for _, from := range []string{"WHERE bank = 'main'", "USING INDEX by_balance WHERE bank = 'main' CONSISTENT"} {
		c.repeat(func(m crowdMember, _ int) { m.wantBalances(from, accounts, 0) })
	}
	c.repeat(func(m crowdMember, round int) { // enough garbage for several compactions
		m.do("REPLACE INTO accounts VALUES {bank: 'garbage', id: %d, padding: '%s'}",
			-2, strings.Repeat("x", 60_000+round))
	})
	c.repeat(func(m crowdMember, _ int) { m.checkIndexes() })
	c.Wait()

	if claims.Load() != crowdRounds {
		t.Errorf("%d inserts of %d keys succeeded", claims.Load(), crowdRounds)
	}
	for range 2 {
		m := c.member()
		m.wantBalances("WHERE bank = 'main'", accounts, 0)
		m.wantBalances("USING INDEX by_id WHERE id = -1", 1, writers*crowdRounds)
		m.wantBalances("WHERE bank = 'claimed'", crowdRounds, crowdRounds)
		m.checkIndexes()
		c.reopen()
	}
}

func TestGoroutinesMayChangeSchemasAndSettingsMeanwhile(t *testing.T) {
	c := newCrowd(t)
	imported := filepath.Join(t.TempDir(), "accounts.jsonl")
	if err := os.WriteFile(imported, []byte(`{"bank": "imported", "id": 1, "balance": 1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	c.member().do("SET clock = 'manual'")
	c.repeat(func(m crowdMember, round int) { m.do("INSERT INTO accounts VALUES ('main', %d, 1)", round) })
	c.repeat(func(m crowdMember, _ int) { m.do("IMPORT INTO accounts FROM %s REPLACE", quote.String(imported)) })
	c.repeat(func(m crowdMember, _ int) {
		m.do("CREATE GLOBAL INDEX by_amount ON accounts (balance)")
		m.do("CREATE TABLE passing (id NUMBER PARTITION KEY)")
		m.do("WAIT FOR INDEXES")
		m.do("DROP INDEX by_amount")
		m.do("DROP TABLE passing")
	})
	c.repeat(func(m crowdMember, round int) {
		m.try("SELECT * FROM accounts WHERE balance = 1 ALLOW SCAN", diag.IndexNotFound, diag.IndexNotActive)
		m.try(fmt.Sprintf("REPLACE INTO passing VALUES (%d)", round), diag.TableNotFound)
		m.try("IMPORT INTO passing FROM "+quote.String(imported)+" REPLACE", diag.TableNotFound)
	})
	c.repeat(func(m crowdMember, round int) {
		for _, setting := range []string{"gsi_lag", "read_lag", "backfill_time"} {
			m.do("SET %s = '%dms'", setting, round%3)
		}
		m.do("WAIT 1ms")
	})
	c.repeat(func(m crowdMember, _ int) {
		for _, statement := range []string{"SHOW TABLES", "SHOW INDEXES", "SHOW CAPACITY",
			"SHOW COST", "SHOW PARTITIONS ON accounts", "SHOW SETTINGS", "ADVISE", "RESET CAPACITY"} {
			m.do("%s", statement)
		}
	})
	c.Wait()
	for range 2 {
		m := c.member()
		m.do("WAIT FOR INDEXES")
		m.wantBalances("USING INDEX by_id", crowdRounds+1, crowdRounds+1)
		m.checkIndexes()
		c.reopen()
	}
}

func TestGoroutinesThatMeetACloseKeepWhatSucceeded(t *testing.T) {
	c := newCrowd(t)
	var inserted atomic.Int32
	for writer := range 4 {
		c.repeat(func(m crowdMember, round int) {
			if _, ok := m.try(fmt.Sprintf("INSERT INTO accounts VALUES ('%d', %d, 1)", writer, round), diag.IO); ok &&
				inserted.Add(1) == crowdRounds {
				if err := c.db.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	c.Wait()
	c.reopen()
	c.member().wantBalances("", int(inserted.Load()), int(inserted.Load()))
}
