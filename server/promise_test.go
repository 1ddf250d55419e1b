package server_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

const createPromising = `CREATE TABLE %s (id NUMBER PARTITION KEY, kind STRING NOT NULL,
	GLOBAL INDEX together (a STRING, b STRING) KEYS TOGETHER, GLOBAL INDEX by_owner (owner STRING, kind))`

// promising is a database with two ways in: SQL, which keeps promises, and the wire, which does not.
type promising struct {
	*testing.T
	db      *executor.DB
	session *executor.Session
	wire    *dynamodb.Client
}

func openPromising(t *testing.T, path string) *promising {
	db := open(t, executor.Options{Path: path})
	return &promising{t, db, db.Session(), clientOf(serve(t, db))}
}

// connectPromising is openPromising with SQL on the DynamoDB back end, whose service is our own server.
func connectPromising(t *testing.T) *promising {
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "dummy")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	url := serve(t, open(t, executor.Options{}))
	db := open(t, executor.Options{Endpoint: url, Region: "eu-west-1"})
	return &promising{t, db, db.Session(), clientOf(url)}
}

func (p *promising) try(statement string) (rows []value.Item, err error) {
	for row, err := range p.session.Query(p.Context(), statement) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (p *promising) must(statement string) []value.Item {
	p.Helper()
	rows, err := p.try(statement)
	if err != nil {
		p.Fatalf("%s: %v", statement, err)
	}
	return rows
}

func (p *promising) wantError(code diag.Code, statement string) {
	p.Helper()
	if _, err := p.try(statement); !errors.Is(err, code) {
		p.Fatalf("%s: got %v, want %s", statement, err, code)
	}
}

func (p *promising) overWire(statement string) {
	p.Helper()
	_, err := p.wire.ExecuteStatement(p.Context(), &dynamodb.ExecuteStatementInput{Statement: &statement})
	if err != nil {
		p.Fatalf("%s: %v", statement, err)
	}
}

// wantBroken checks the counts of by_owner, of together, and of the table.
func (p *promising) wantBroken(want string) {
	p.Helper()
	var counts []string
	for _, row := range p.must("CHECK TABLE app") {
		counts = append(counts, row.Get("broken_promise").String())
	}
	if got := strings.Join(counts, " "); got != want {
		p.Fatalf("broken_promise is %s, want %s", got, want)
	}
}

func TestABrokenPromiseOutlastsReopeningUntilMended(t *testing.T) {
	const byA, byOwner = "SELECT * FROM app WHERE a = 'x'", "SELECT * FROM app WHERE owner = 'x'"
	path := filepath.Join(t.TempDir(), "promises.keyql")
	p := openPromising(t, path)
	p.must(fmt.Sprintf(createPromising, "app"))
	p.must(byA) // so that its plan is cached
	p.overWire("INSERT INTO app VALUE {'id': 1, 'a': 'x', 'owner': 'x'}")
	p.wantError(diag.ScanRequired, byA)
	p.db.Close()

	p = openPromising(t, path)
	p.wantError(diag.ScanRequired, byA)
	p.wantError(diag.Constraint, "ALTER INDEX together ON app SET KEYS TOGETHER")
	p.wantBroken("1 1 1")
	p.must("UPDATE app SET b = 'y' WHERE id = 1")
	p.must(byA)
	p.wantError(diag.ScanRequired, byOwner)
	p.wantBroken("1 0 1")
	p.overWire("DELETE FROM app WHERE id = 1")
	p.must(byOwner)
}

func TestOnDynamoDBAPromiseIsKeptAndTested(t *testing.T) {
	const byA = "SELECT * FROM app WHERE a = 'x'"
	p := connectPromising(t)
	p.must(fmt.Sprintf(createPromising, "app"))
	p.must("INSERT INTO app VALUE {id: 1, kind: 'k', b: 'y'}")
	p.must("UPDATE app SET a = 'x' WHERE id = 1")
	for _, breaking := range []string{
		"INSERT INTO app VALUE {id: 2}",
		"INSERT INTO app SELECT 2 AS id FROM app",
		"UPDATE app REMOVE b WHERE id = 1",
		"UPDATE app REMOVE kind ALLOW SCAN",
		"UPSERT app SET note = 'n' WHERE id = 2",
	} {
		p.wantError(diag.Constraint, breaking)
	}
	p.must("BEGIN")
	p.must("UPDATE app REMOVE b WHERE id = 1")
	p.wantError(diag.Constraint, "COMMIT")
	p.wantBroken("0 0 0")

	p.must("ALTER INDEX together ON app DROP KEYS TOGETHER")
	p.wantError(diag.ScanRequired, byA)
	p.must("INSERT INTO app VALUE {id: 2, kind: 'k', a: 'x'}")
	p.must("ALTER INDEX together ON app SET KEYS TOGETHER")
	p.must("SHOW TABLES") // which describes the table anew
	p.wantError(diag.ScanRequired, byA)
	p.must("ALTER INDEX together ON app SET KEYS TOGETHER RELY")
	p.must(byA)
	p.wantBroken("0 1 0")
	p.wantError(diag.ScanRequired, byA)
	p.must("UPDATE app SET b = 'y' WHERE id = 2")
	p.wantBroken("0 0 0")
	p.must(byA)
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// stir makes a random change. SQL may refuse it for a promise's sake.
func (p *promising) stir(random *rand.Rand, table string) {
	id, attribute := random.IntN(3), pick(random, "a", "b", "kind", "owner")
	item := fmt.Sprintf("{'id': %d", id)
	for _, name := range []string{"a", "b", "kind", "owner"} {
		if random.IntN(4) > 0 {
			item += fmt.Sprintf(", '%s': %s", name, pick(random, "'x'", "'y'"))
		}
	}
	item += "}"
	remove := fmt.Sprintf("DELETE FROM %s WHERE id = %d", table, id)
	if random.IntN(6) == 0 {
		p.overWire(remove)
		p.overWire("INSERT INTO " + table + " VALUE " + item)
		return
	}
	verb := pick(random, "SET", "SET", "SET", "DROP")
	statement := pick(random,
		remove,
		"REPLACE INTO "+table+" VALUE "+item,
		fmt.Sprintf("REPLACE INTO %s SELECT * FROM %s", table, pick(random, "one", "two")),
		fmt.Sprintf("UPSERT %s SET %s = 'x' WHERE id = %d", table, attribute, id),
		fmt.Sprintf("UPDATE %s REMOVE %s WHERE id = %d", table, attribute, id),
		fmt.Sprintf("ALTER TABLE %s ALTER kind %s NOT NULL", table, verb),
		fmt.Sprintf("ALTER INDEX %s ON %s %s KEYS TOGETHER", pick(random, "together", "by_owner"), table, verb),
	)
	if _, err := p.try(statement); err != nil && !errors.Is(err, diag.Constraint) {
		p.Fatalf("%s: %v", statement, err)
	}
}

func TestAPromiseNeverChangesAnAnswer(t *testing.T) {
	served, refused := 0, 0
	for seed := range uint64(5) {
		random, path := rand.New(rand.NewPCG(seed, 0)), filepath.Join(t.TempDir(), "promises.keyql")
		p := openPromising(t, path)
		p.must(fmt.Sprintf(createPromising, "one"))
		p.must("CREATE TABLE two LIKE one")
		for step := range 300 {
			if step%100 == 99 {
				p.db.Close()
				p = openPromising(t, path)
			}
			p.stir(random, pick(random, "one", "two"))
			table := pick(random, "one", "two")
			where := pick(
				random,
				"a = 'x'",
				"owner = 'x'",
				"a IN ('x', 'y') AND b <> 'x'",
				"owner = 'y' AND NOT kind < 'y'",
			)
			got, err := p.try("SELECT * FROM " + table + " WHERE " + where + " ORDER BY id")
			if errors.Is(err, diag.ScanRequired) {
				refused++
				continue
			}
			served++
			want := p.must("SELECT * FROM " + table + " USING PRIMARY WHERE " + where + " ORDER BY id ALLOW SCAN")
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: %s of %s gave %v, %v, want %v", seed, step, where, table, got, err, want)
			}
		}
	}
	if min(served, refused) < 100 {
		t.Errorf("an index served %d reads and %d were refused, which is too one-sided", served, refused)
	}
}
