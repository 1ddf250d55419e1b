package dynamo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// wantDefinition checks that what a SHOW CREATE prints has each of some parts.
func wantDefinition(t *testing.T, s *server, statement string, parts ...string) {
	t.Helper()
	var definition string
	for row, err := range s.session.Query(t.Context(), statement) {
		if err != nil {
			t.Fatal(err)
		}
		definition = row.Get("definition").Text()
	}
	for _, part := range parts {
		if !strings.Contains(definition, part) {
			t.Errorf("%s lacks %s:\n%s", statement, part, definition)
		}
	}
}

func TestALiveTableShowsItsClassAndEncryption(t *testing.T) {
	owner, remote := ownServer(t)
	const key, show = "arn:aws:kms:us-east-1:111111111111:key/one", "SHOW CREATE TABLE things"
	const both = "table_class = 'STANDARD_INFREQUENT_ACCESS', encryption_key = '" + key + "'"
	owner.must("CREATE TABLE things (id STRING PARTITION KEY) WITH (" + both + ")")
	wantDefinition(t, remote, show, both)
	wantDefinition(t, remote, show+" AS TERRAFORM", `"STANDARD_INFREQUENT_ACCESS"`, `kms_key_arn = "`+key)
	wantDefinition(t, remote, show+" AS CLOUDFORMATION", "TableClass: STANDARD_INFREQUENT_ACCESS",
		`KMSMasterKeyId: "`+key)

	remote.must("ALTER TABLE things SET (table_class = 'standard', encryption_key = NULL)")
	wantDefinition(t, owner, show, "\n);")
	remote.must("ALTER TABLE things SET (" + both + ")")
	wantDefinition(t, owner, show, both)
	remote.must("CREATE TABLE others (id STRING PARTITION KEY) WITH (" + both + ")")
	wantDefinition(t, owner, "SHOW CREATE TABLE others", both)
	remote.fails("ALTER TABLE things SET (table_class = 'cold')", diag.InvalidSchema, "no table class")
}

func TestAnImportedResourceLastsForTheRun(t *testing.T) {
	owner, remote := ownServer(t)
	importWith := func(name, more string) {
		t.Helper()
		path := filepath.Join(t.TempDir(), "main.tf")
		text := `resource "aws_dynamodb_table" "main" {
			name = "` + name + `"
			billing_mode = "PAY_PER_REQUEST"
			hash_key = "id"
			attribute {
				name = "id"
				type = "S"
			}
			global_secondary_index {
				name = "slim"
				hash_key = "id"
				projection_type = "KEYS_ONLY"
				on_demand_throughput { max_read_request_units = 7 }
			}
			` + more + "\n}"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		remote.must("IMPORT MODEL FROM " + quote.String(path))
	}
	importWith("things", "lifecycle { prevent_destroy = true }")
	remote.must("ALTER TABLE things SET (ttl = 'expires')")
	wantDefinition(t, remote, "SHOW CREATE TABLE things AS TERRAFORM", `"main"`, "prevent_destroy = true")
	wantDefinition(t, owner, "SHOW CREATE INDEX slim AS TERRAFORM", "max_read_request_units = 7")

	importWith("spread", `replica { region_name = "eu-west-1" }`)
	remote.fails("SHOW CREATE TABLE spread AS TERRAFORM", diag.Unsupported, "replicas")
}
