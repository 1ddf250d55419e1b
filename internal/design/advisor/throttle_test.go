package advisor_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

var throttleSeeds = flag.Uint64("throttle-seeds", 8, "how many random workloads test that no fix is throttled")

// coded returns the one finding that has a code.
func (s *shop) coded(code string) value.Item {
	s.Helper()
	all := s.rows("ADVISE")
	found := slices.DeleteFunc(slices.Clone(all), func(f value.Item) bool { return field(f, "code") != code })
	if len(found) != 1 {
		s.Fatalf("got %v, want one %s", all, code)
	}
	return found[0]
}

// headrooms returns the least headroom from today to the horizon of each index, and of the table under "".
func (s *shop) headrooms() map[string]float64 {
	least := map[string]float64{}
	today, later := s.rows("SHOW WORKLOAD BY INDEX"), s.rows("SHOW WORKLOAD BY INDEX AFTER 365 DAYS")
	for _, row := range slices.Concat(today, later) {
		headroom := s.number(row, "headroom")
		if known, ok := least[field(row, "index")]; !ok || headroom < known {
			least[field(row, "index")] = headroom
		}
	}
	return least
}

func (s *shop) wantNoThrottling() {
	s.Helper()
	for index, headroom := range s.headrooms() {
		if headroom < 1 {
			s.Errorf("%q has headroom %v", index, headroom)
		}
	}
}

func newMail(t *testing.T, rest string) *shop {
	s := newEmpty(t)
	s.script(`SET seed = 3; SET samples = 200;
		CREATE TABLE mail (id STRING PARTITION KEY, state STRING NOT NULL, at NUMBER NOT NULL)` + rest + `;
		INSERT INTO mail SELECT 'm' || n AS id, CASE WHEN n % 50 = 0 THEN 'bounced' ELSE 'sent' END AS state, n AS at,
			'r' || n AS ref FROM generate_series(1, 300) AS n`)
	return s
}

const sendMail = "CREATE PATTERN send RATE %d/s AS " +
	"INSERT INTO mail VALUES {id: uuid(), state: 'sent', at: 7, ref: uuid()};"

func TestAHotKeyGetsASparseIndex(t *testing.T) {
	s := newMail(t, "")
	s.script(fmt.Sprintf(sendMail, 1800) +
		"CREATE PATTERN bounces RATE 9/s AS SELECT id FROM mail WHERE state = 'bounced'")
	finding := s.coded("scan")
	s.wantText(finding, "finding", "Writes must set state_bounced = 1")
	s.wantText(finding, "fix", "UPDATE mail", "CREATE OR REPLACE PATTERN bounces")
	s.script(field(finding, "fix"))
	s.wantNoThrottling()
	if row := s.rows("SHOW WORKLOAD")[1]; field(row, "access") != "query" || s.number(row, "returned") != 6 {
		t.Errorf("got %v, want a query for the 6 bounces", row)
	}
}

func TestAHotKeyThatIsNotRareIsSharded(t *testing.T) {
	s := newMail(t, "")
	s.script(fmt.Sprintf(sendMail, 1800) +
		"CREATE PATTERN latest RATE 9/s AS " +
		"SELECT id FROM mail WHERE state = pick('sent', 'bounced') ORDER BY at LIMIT 5")
	finding := s.coded("scan")
	s.wantText(finding, "finding", "Every new item must get state_shard")
	s.wantText(finding, "fix", "CREATE OR REPLACE PATTERN send", "CREATE OR REPLACE PATTERN latest")
	s.script(field(finding, "fix"))
	s.wantNoThrottling()
}

func TestAScanIsPricedOnTheTableAsItWillBe(t *testing.T) {
	s := newMail(t, "")
	s.script(fmt.Sprintf(sendMail, 40) +
		"CREATE PATTERN find RATE 1/s AS SELECT id FROM mail WHERE ref = 'r' || zipf(300)")
	s.wantText(s.coded("scan"), "fix", "ON mail (ref STRING)")
	s.wantText(s.coded("scan"), "finding", "halfway to the horizon", "DESIGN")
	s.script("SET horizon = '0 days'")
	s.wantText(s.only(), "finding", "cost more than it saves")
}

func TestAGuessIsNamed(t *testing.T) {
	s := newMail(t, "")
	s.script("ASSUME mail HAS 9000000 ITEMS; CREATE PATTERN find RATE 9/s AS SELECT id FROM mail WHERE ref = 'r7'")
	s.wantText(s.coded("scan"), "finding", "The figures assume that ref in mail")

	later := s.coded("throttled")
	s.wantText(later, "finding", "The figures rest on a guessed number of values for ref.")
	if text := field(later, "finding"); strings.Contains(text, "ASSUME") {
		t.Errorf("a later finding explains the guess again: %s", text)
	}
}

// newScaledMail returns a table and an index with few units, which autoscaling may raise to these maximums.
func newScaledMail(t *testing.T, reads, writes, indexWrites int) *shop {
	s := newEmpty(t)
	target := func(name, resource, dimension string, most int) string {
		return fmt.Sprintf(`resource "aws_appautoscaling_target" %q {
			resource_id = "table/mail%s"
			scalable_dimension = "dynamodb:%sCapacityUnits"
			service_namespace = "dynamodb"
			min_capacity = 2
			max_capacity = %d
		}
		`, name, resource, dimension, most)
	}
	model := `resource "aws_dynamodb_table" "mail" {
		name = "mail"
		hash_key = "id"
		read_capacity = 5
		write_capacity = 5
		attribute {
			name = "id"
			type = "S"
		}
		attribute {
			name = "ref"
			type = "S"
		}
		global_secondary_index {
			name = "by_ref"
			hash_key = "ref"
			projection_type = "ALL"
			read_capacity = 5
			write_capacity = 2
		}
	}
	` + target("reads", "", "table:Read", reads) + target("writes", "", "table:Write", writes) +
		target("index", "/index/by_ref", "index:Write", indexWrites)
	if err := os.WriteFile("mail.tf", []byte(model), 0o666); err != nil {
		t.Fatal(err)
	}
	s.script(`SET seed = 3; SET samples = 200; SET throttle = FALSE; IMPORT MODEL FROM 'mail.tf';
		INSERT INTO mail SELECT 'm' || n AS id, 'r' || n AS ref FROM generate_series(1, 50) AS n;
		SELECT * FROM mail WHERE ref = 'r1'`)
	return s
}

func TestWhatAutoscalingCoversIsNotRaised(t *testing.T) {
	s := newScaledMail(t, 500, 40, 500)
	if findings := s.rows("ADVISE"); len(findings) > 0 {
		t.Errorf("got %v, though autoscaling gives the index more than the table", findings)
	}

	s.script(fmt.Sprintf(sendMail, 80) +
		"CREATE PATTERN open RATE 100/s AS SELECT * FROM mail WHERE id = 'm' || random_int(1, 50)")
	finding := s.coded("throttled")
	s.wantText(finding, "finding", "(READ 500, WRITE 40), the most that autoscaling", "Raise autoscaling's maximum")
	s.wantText(finding, "fix", "ALTER TABLE mail SET THROUGHPUT (READ 5, WRITE 17")
	s.script(field(finding, "fix"))
	s.wantNoThrottling()
}

func TestAnIndexMustScaleAsFarAsItsTable(t *testing.T) {
	s := newScaledMail(t, 500, 400, 30)
	s.wantText(s.coded("gsi_write_capacity"), "finding", "it needs 400, but it has 30")
}

func TestThrottled(t *testing.T) {
	for name, c := range map[string]struct {
		rest      string
		rate      int
		text, fix string
	}{
		"provisioned": {" THROUGHPUT (READ 4, WRITE 8)", 80, "headroom is 0.1,", "SET THROUGHPUT (READ 4, WRITE 17"},
		"maximum":     {" WITH (max_write_units = 20)", 80, "headroom is 0.25,", "max_write_units = 17"},
		"quota":       {"", 50000, "Ask AWS to raise", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newMail(t, c.rest)
			s.script(fmt.Sprintf(sendMail, c.rate))
			finding := s.coded("throttled")
			s.wantText(finding, "finding", c.text)
			s.wantText(finding, "fix", c.fix)
			if fix := field(finding, "fix"); c.fix != "" {
				s.script(fix)
				s.wantNoThrottling()
			} else if fix != "" {
				t.Errorf("got the fix %s", fix)
			}
		})
	}
}

func TestAFullPartitionGetsAGlobalIndex(t *testing.T) {
	s := newShop(t, ", LOCAL INDEX by_day (day)", "")
	s.script(`SET samples = 100;
		CREATE PATTERN buy RATE 70/s AS INSERT INTO orders VALUES {customer: 'c1', id: random_int(1, 1e15), day: 60};
		CREATE PATTERN last RATE 2/s AS SELECT * FROM orders WHERE customer = 'c1' AND day > 3 LIMIT 5 CONSISTENT`)
	finding := s.only()
	s.wantText(finding, "code", "collection_limit")
	s.wantText(finding, "finding", "'c1' reaches the limit of 10GB", "drop CONSISTENT", "new table", "The move costs")
	s.wantText(finding, "fix", "GLOBAL INDEX by_day", "LIMIT 5;")

	s.script("SET horizon = '2 days'")
	if findings := s.rows("ADVISE"); len(findings) > 0 {
		t.Errorf("got %v, want none so soon", findings)
	}
	s.script(field(finding, "fix"))
	if got := field(s.rows("SHOW WORKLOAD")[1], "index"); got != "by_day" {
		t.Errorf("the pattern reads %q", got)
	}
}

func TestAStatementCostsWhatItDid(t *testing.T) {
	s := newShop(t, "", "")
	spent := s.run("SELECT id FROM orders WHERE customer IN ('c1', 'c2', 'c3', 'c4') AND status = 's1'").ReadUnits
	s.wantText(s.only(), "finding", fmt.Sprintf("80 items (%v RCU)", spent))
}

// busyApp returns a table and patterns whose rates are near DynamoDB's limits.
func busyApp(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	script := "SET seed = 1; SET samples = 100; CREATE TABLE app (org NUMBER PARTITION KEY, id STRING SORT KEY, " +
		"status NUMBER NOT NULL, owner NUMBER NOT NULL, day NUMBER NOT NULL" +
		pick("", "", ", LOCAL INDEX old (day)", ", LOCAL INDEX old (day) PROJECTION KEYS_ONLY",
			", GLOBAL INDEX old (owner), GLOBAL INDEX twin (owner) PROJECTION KEYS_ONLY") + ")" +
		pick("", " THROUGHPUT (READ 20, WRITE 20)", " WITH (max_write_units = 300)") + `;
		INSERT INTO app SELECT n % 20 AS org, 'i' || n AS id, n % 3 AS status, n % 40 AS owner, n AS day, 'x' AS note
		FROM generate_series(1, 200) AS n;
		CREATE PATTERN put RATE ` + pick("5", "400", "1500") + "/s AS INSERT INTO app VALUES {org: " +
		pick("random_int(0, 19)", "random_int(0, 1000000)", "1") + ", id: uuid(), status: " +
		pick("0", "random_int(0, 2)") + ", owner: random_int(0, 100000), day: random_int(0, 1000), note: 'x'};"
	for i := range 2 {
		script += fmt.Sprintf("CREATE PATTERN get%d RATE %s/s AS SELECT id, note FROM app WHERE %s;", i,
			pick("1", "200", "8000"),
			pick("status = 1 LIMIT 5", "status = random_int(0, 2) ORDER BY day LIMIT 5", "owner = random_int(0, 39)",
				"org = random_int(0, 19) AND day = 7", "org = random_int(0, 19) AND owner = 3 CONSISTENT"))
	}
	return script
}

func TestNoFixIsThrottled(t *testing.T) {
	var fixes uint64
	for seed := range *throttleSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, script := newEmpty(t), busyApp(rand.New(rand.NewPCG(seed, 20)))
			s.script(script)
			before := s.headrooms()
			for _, finding := range s.rows("ADVISE") {
				fix := field(finding, "fix")
				if fix == "" {
					continue
				}
				fixes++
				s.script(fix + "SET throttle = FALSE")
				after := s.headrooms()
				for index, headroom := range after {
					was, existed := before[index]
					const chance = 0.8 // the calls are drawn afresh
					touched := !existed || headroom < chance*was || strings.Contains(fix, "DROP TABLE") ||
						index == field(finding, "index")
					if touched && headroom < 1 {
						t.Errorf("%q has headroom %v after\n%s\nfor\n%s", index, headroom, fix, script)
					}
				}
				before = after
			}
		})
	}
	if fixes < *throttleSeeds/2 {
		t.Errorf("only %d fixes were offered", fixes)
	}
}

func TestALocalIndexThatIsCheaperSaysWhyItStays(t *testing.T) {
	s := newShop(t, ", LOCAL INDEX by_day (day) PROJECTION KEYS_ONLY", "")
	s.script(`SET horizon = '0 days'; UPDATE orders SET note = repeat('x', 3000) ALLOW SCAN;
		CREATE PATTERN edit RATE 50/s AS UPDATE orders SET total = total + 1 WHERE customer = 'c1' AND id = 1;
		CREATE PATTERN daily RATE 1/s AS SELECT * FROM orders WHERE customer = 'c1' AND day = 1`)
	finding := s.coded("lsi_never_consistent")
	s.wantText(finding, "finding", "There is no fix, because the global one would cost $")
	if fix := field(finding, "fix"); fix != "" {
		t.Errorf("got the fix %s", fix)
	}
}
