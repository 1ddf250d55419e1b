//go:build unix

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/keyql/keyql/internal/term/render"
	"github.com/keyql/keyql/internal/testkit/ptytest"
)

// controls would retitle and clear a terminal, overwrite a line, and reverse its text.
const controls = "\x1b]0;x\a\x1b[2J\u009b1m\b\x7f\u202e\x0e"

// In this script, each ~ becomes the controls.
const controlScript = `
CREATE TABLE "t~" ("p~" STRING, "s~" STRING, PRIMARY KEY ("p~", "s~"), LOCAL INDEX "l~" ("a~" STRING),
  GLOBAL INDEX "g~" ("b~" STRING) PROJECTION INCLUDE ("c~"));
INSERT INTO "t~" VALUES {"p~": '~', "s~": '~', "a~": '~', "b~": '~', "m~": {'~': ['~', <<'~'>>]}};
SELECT * FROM "t~";
SELECT "m~"."~" AS "~", "m~"."~"[0] FROM "t~" USING INDEX "g~" FETCH WHERE "b~" = '~' AND x <> "~";
EXPLAIN ANALYZE SELECT * FROM "t~" WHERE "p~" = '~' AND "c~" <> '~' ORDER BY "~";
UPDATE "t~" SET "~" = '~' WHERE "p~" = '~' RETURNING NEW;
SET price_region = '~';
SHOW TABLES; SHOW INDEXES; SHOW CAPACITY; SHOW COST; SHOW SETTINGS; SHOW PARTITIONS ON "t~";
DESCRIBE "t~"; CHECK TABLE "t~"; SHOW CREATE TABLE "t~";
SHOW CREATE TABLE "t~" AS JSON; SHOW CREATE TABLE "t~" AS CLOUDFORMATION; SHOW CREATE TABLE "t~" AS TERRAFORM;
INSERT INTO "t~" VALUES ('~', '~'); -- ~
SELECT * FROM "t~" WHERE "z~" = '~' /* ~ */;
SELECT * FROM "t~"."g~" CONSISTENT;
SELECT * FROM "u~"; SELECT "~" "~"; SELECT ~; SELECT * FROM "t~" WHERE "~"(a); SET "~" = '~'; WAIT '~';
DROP INDEX "l~";
IMPORT INTO "t~" FROM '~.csv'; EXPORT "t~" TO 'out~.csv'; IMPORT INTO "t~" FROM 'out~.csv'; EXPORT "t~" TO 'x' FORMAT "~";
ADVISE;
.tables
.indexes
.schema
.read ~
.mode ~
.~
DROP TABLE "t~";
finished;`

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	for _, format := range render.Formats {
		t.Run(format, func(t *testing.T) {
			script := filepath.Join(t.TempDir(), controls+".sql")
			if err := os.WriteFile(script, []byte(strings.ReplaceAll(controlScript, "~", controls)), 0o600); err != nil {
				t.Fatal(err)
			}
			term := ptytest.New(t, 120)
			cmd := exec.CommandContext(t.Context(), "keyql", "--keep-going", "--format", format, script)
			cmd.Stdout = term.Device
			cmd.Stderr = term.Device
			cmd.Env = append(os.Environ(), "NO_COLOR=1")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			term.Expect("error[duplicate_key]")
			term.Expect("start with finished")
			_ = cmd.Wait()                                // statements failed, as they were meant to
			shown := strings.TrimSuffix(term.Raw(), "\r") // the end of the last line may not have been read yet
			for line := range strings.SplitSeq(shown, "\r\n") {
				if strings.ContainsFunc(
					line,
					func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) },
				) {
					t.Errorf("%q", line)
				}
			}
		})
	}
}
