package storage_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/keyql/keyql/storage"
)

func TestPretendedTimeExpiresNothingFromAFile(t *testing.T) {
	for name, pretence := range map[string]string{
		"a wait":          "WAIT 72h",
		"a later date":    "SET now = '2150-01-01T00:00:00Z'",
		"there and back":  "WAIT 72h; SET now = '2000-01-01T00:00:00Z'",
		"the real again":  "WAIT 72h; SET clock = 'real'",
		"a longer delay":  "WAIT 72h; SET ttl_delay = '1s'",
		"an earlier date": "SET now = '1990-01-01T00:00:00Z'; UPDATE logins SET n = 0 ALLOW SCAN; SET clock = 'real'",
	} {
		t.Run(name, func(t *testing.T) {
			// The second time, in 1991, is too old for DynamoDB to act on.
			f := newFile(t).run(createLogins + `;
					INSERT INTO logins VALUES {id: 1, expires: now() + 3600}, {id: 2, expires: 670000000};
					CREATE TABLE off (id NUMBER PARTITION KEY) WITH (stream = 'KEYS_ONLY');
					INSERT INTO off VALUES (1); ALTER TABLE off SET (stream = NULL)`)
			f.run("SET clock = 'manual'; " + pretence + "; INSERT INTO logins VALUES {id: 3}")
			want := f.changes("logins", "off")
			f.blobs("waste", 12, "w").run("DROP TABLE waste").open()
			f.wantText(fmt.Sprint(f.rows("SELECT id FROM logins ORDER BY id")), "[{'id': 1} {'id': 2} {'id': 3}]")
			f.wantText(f.changes("logins", "off"), want)
			f.wantText(fmt.Sprint(f.rows("SELECT MIN(sequence) AS n FROM (SHOW CHANGES ON logins)")), "[{'n': 1}]")

			storage.PassRealTime(t, 2*time.Hour)
			f.wantText(fmt.Sprint(f.rows("SELECT id FROM logins ORDER BY id")), "[{'id': 2} {'id': 3}]")
		})
	}
}
