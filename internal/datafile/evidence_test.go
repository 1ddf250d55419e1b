package datafile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func TestALateAmbiguousNumberIsRefusedBeforeAnyItem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.csv")
	content := "id,count\n" + strings.Repeat("a,1\n", 20_000) + "b,\"1,234\"\n"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	attributes := []schema.Attribute{{Name: "id", Kind: value.KindString}, {Name: "count", Kind: value.KindNumber}}
	table := schema.Definition{Attributes: attributes, Key: schema.Key{Attributes: attributes[:1], Partitions: 1}}
	_, err := Open(path, Options{Table: &schema.Table{Definition: table}})
	if !errors.Is(err, diag.Import) || !strings.Contains(err.Error(), `x.csv:20002: attribute`) {
		t.Errorf("got %v, want a refusal of line 20002", err)
	}
}
