package forecast_test

import (
	"fmt"
	"testing"
)

// write is a pattern that is also run.
type write struct {
	everyTick int // calls
	statement string
	// nth, if set, is what is run, with the number of the call: a pattern cannot say "the next".
	nth string
}

// A day has so many ticks of a quarter of an hour.
const ticksInDay = 96

func TestAfterAgreesWithRunningTheWrites(t *testing.T) {
	const (
		fresh   = "INSERT INTO visits VALUES {id: uuid(), room: random_int(1, 10), note: repeat('x', 300)"
		someKey = "'v' || random_int(1, 4000)"
		stored  = `INSERT INTO visits SELECT 'v' || i AS id, random_int(1, 10) AS room, repeat('x', 300) AS note,
			%s AS expires FROM generate_series(1, 2000) AS i`
	)
	upsert := func(key, more string) string {
		return "UPSERT visits SET room = random_int(1, 10), note = repeat('x', 300)" + more + " WHERE id = " + key
	}
	for name, c := range map[string]struct {
		expiry string // of the stored items
		writes []write
	}{
		"inserts": {"'never'", []write{{everyTick: 30, statement: fresh + "}"}}},
		"inserts with a TTL": {"now() + i * 60", []write{
			{everyTick: 60, statement: fresh + ", expires: now() + random_int(20000, 60000)}"},
		}},
		"upserts fill up": {"'never'", []write{{everyTick: 60, statement: upsert(someKey, "")}}},
		"skewed upserts":  {"'never'", []write{{everyTick: 60, statement: upsert("'v' || zipf(100000)", "")}}},
		"upserts with a TTL": {"now() + i * 30", []write{
			{everyTick: 80, statement: upsert(someKey, ", expires = now() + 43200")},
		}},
		"replaces and deletes": {"'never'", []write{
			{everyTick: 60, statement: "REPLACE INTO visits VALUES {id: " + someKey +
				", room: random_int(1, 10), note: repeat('x', 300)}"},
			{everyTick: 20, statement: "DELETE FROM visits WHERE id = " + someKey},
		}},
		"inserts and deletes of the oldest": {"'never'", []write{
			{everyTick: 40, statement: fresh + "}"},
			{everyTick: 15, statement: "DELETE FROM visits WHERE id = " + someKey,
				nth: "DELETE FROM visits WHERE id = 'v%d'"},
		}},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				d := open(t, `SET seed = %d; SET ttl_delay = '0s';
					CREATE TABLE visits (id STRING PARTITION KEY, GLOBAL INDEX by_room (room NUMBER))
						WITH (ttl = 'expires');
					CREATE PATTERN room RATE 1/s AS SELECT * FROM visits WHERE room = random_int(1, 10);`+stored,
					seed, c.expiry)
				for i, w := range c.writes {
					d.run("CREATE PATTERN write%d RATE %d/day AS %s", i, w.everyTick*ticksInDay, w.statement)
				}
				forecast := d.by("index", "SHOW WORKLOAD BY INDEX AFTER 1 DAY")
				for tick := range ticksInDay {
					d.run("WAIT 450s")
					for _, w := range c.writes {
						d.repeat(w, tick)
					}
					d.run("WAIT 450s")
				}
				d.compare(name, 0.05, forecast, d.by("index", "SHOW WORKLOAD BY INDEX"), "items", "bytes", "rcu", "wcu")
			})
		}
	}
}

func (d database) repeat(w write, tick int) {
	for i := range w.everyTick {
		statement := w.statement
		if w.nth != "" {
			statement = fmt.Sprintf(w.nth, 1+tick*w.everyTick+i)
		}
		if _, err := d.session.Exec(d.Context(), statement); err != nil {
			d.Fatal(err)
		}
	}
}

func TestReadsOfAFewKeysGetTheirShareOfWhatIsWrittenToMany(t *testing.T) {
	d := open(t, `
		CREATE TABLE bills (id STRING PARTITION KEY, GLOBAL INDEX by_payer (payer STRING));
		INSERT INTO bills SELECT uuid() AS id, 'p' || i %% 100 AS payer FROM generate_series(1, 1000) AS i;
		CREATE PATTERN add RATE 10/s AS INSERT INTO bills VALUES {id: uuid(), payer: 'p' || random_int(0, 999999)};
		CREATE PATTERN mine RATE 1/s AS SELECT * FROM bills WHERE payer = 'p' || random_int(0, 99)`)
	d.wantWithin(0.01, d.rows("SHOW WORKLOAD AFTER 1 YEAR")[1], "read", 10+10*365*86400/1e6)
}
