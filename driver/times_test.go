package driver_test

import (
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
)

// risingTimes would not sort if a fraction were written only as far as it goes.
func risingTimes() []time.Time {
	noon := time.Date(2026, 3, 1, 19, 0, 0, 0, time.FixedZone("", 7*3600))
	return []time.Time{
		noon, noon.Add(1), noon.Add(500 * time.Millisecond).UTC(),
		noon.Add(510 * time.Millisecond), noon.Add(time.Second),
	}
}

func TestTimesSort(t *testing.T) {
	db, times := open(t, ""), risingTimes()
	mustExec(t, db, "CREATE TABLE log (day NUMBER PARTITION KEY, at STRING SORT KEY)")
	for n, at := range times {
		mustExec(t, db, "INSERT INTO log VALUES {day: 1, at: ?, n: ?}", at, n)
	}
	wantRows(t, db, "[n][0][1][2][3][4]", "SELECT n FROM log WHERE day = 1 ORDER BY at")
	wantRows(t, db, "[n][1][2][3][4]", "SELECT n FROM log WHERE day = 1 AND at > ?", times[0])
	wantRows(t, db, fmt.Sprintf("[s][%d]", times[0].Unix()), "SELECT to_epoch(?) AS s", times[0])

	_, err := db.Exec("INSERT INTO log VALUES {day: 1, at: ?}", times[0].AddDate(8000, 0, 0))
	wantCode(t, err, diag.InvalidValue)
}

func TestTimesInAStructAreWrittenAlike(t *testing.T) {
	type stamps struct{ Made time.Time }
	type wrapped struct{ time.Time }
	at := risingTimes()[0]
	arg := struct {
		stamps
		Due     *time.Time `json:"due,omitempty"`
		Never   *time.Time
		Seen    []time.Time
		Steps   map[int]any
		Wrapped wrapped
		Text    string
	}{stamps{at}, &at, nil, []time.Time{at}, map[int]any{1: at}, wrapped{at}, at.Format(time.RFC3339)}
	want := fmt.Sprintf("[x][map[Made:%s Never:<nil> Seen:[%[1]s] Steps:map[1:%[1]s] Text:%s Wrapped:%[1]s due:%[1]s]]",
		"2026-03-01T12:00:00.000000000Z", "2026-03-01T19:00:00+07:00")
	wantRows(t, open(t, ""), want, "SELECT ? AS x", arg)
}

// The upgrade steps of the changelog, for times that were stored with a fraction of any length.
const widenTimes = `UPDATE log
	SET at = substr(at, 1, 19) || '.' || substr(replace(substr(at, 21), 'Z', '') || '000000000', 1, 9) || 'Z'
	WHERE at LIKE '____-__-__T__:__:__%Z' ALLOW SCAN`

func storeNarrowTimes(t *testing.T, key string) *sql.DB {
	t.Helper()
	db := open(t, "")
	mustExec(t, db, "CREATE TABLE log ("+key+")")
	for n, at := range risingTimes() {
		mustExec(t, db, "INSERT INTO log VALUES {day: 1, at: ?, n: ?}", at.UTC().Format(time.RFC3339Nano), n)
	}
	return db
}

func wantWideTimes(t *testing.T, db *sql.DB, table string) {
	t.Helper()
	for n, at := range risingTimes() {
		wantRows(t, db, fmt.Sprintf("[n][%d]", n), "SELECT n FROM "+table+" WHERE day = 1 AND at = ?", at)
	}
}

func TestStoredTimesCanBeWidened(t *testing.T) {
	db := storeNarrowTimes(t, "day NUMBER PARTITION KEY, n NUMBER SORT KEY")
	mustExec(t, db, "INSERT INTO log VALUES {day: 2, n: 1, at: 'soon'}, {day: 2, n: 2}")
	for range 2 { // the second run changes nothing
		mustExec(t, db, widenTimes)
		wantWideTimes(t, db, "log")
		wantRows(t, db, "[at][soon][<nil>]", "SELECT at FROM log WHERE day = 2")
	}
}

func TestStoredTimesInAKeyCanBeWidened(t *testing.T) {
	db := storeNarrowTimes(t, "day NUMBER PARTITION KEY, at STRING SORT KEY")
	mustExec(t, db, `CREATE TABLE log2 LIKE log;
		INSERT INTO log2 SELECT day, n,
			substr(at, 1, 19) || '.' || substr(replace(substr(at, 21), 'Z', '') || '000000000', 1, 9) || 'Z' AS at
		FROM log`)
	wantWideTimes(t, db, "log2")
}
