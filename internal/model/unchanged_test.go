package model_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
)

func TestAWriteBackIsNoChange(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{"json": "table.json", "cloudformation": "stack.yaml", "terraform": "main.tf"}
	written := func(table *schema.Definition, format string) *model.Model {
		text, err := model.Write(table, format)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(dir, files[format])
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		side, err := model.Read(t.Context(), path, model.Options{Comparing: true})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		return side
	}
	for seed := range uint64(30) {
		table := model.RandomTable(t, rand.New(rand.NewPCG(seed, 1)))
		for from := range files {
			old := written(&table.Definition, from)
			for to := range files {
				again := written(&old.Tables[0].Definition, to)
				for _, c := range change.Compare(old, again, change.ToolOf(again.Format)).Changes() {
					t.Errorf("seed %d, %s to %s: %s\n%s", seed, from, to, c.Summary, table.SQL())
				}
			}
		}
	}
}
