package costs

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func equalKeysFile(tb testing.TB, rows int) value.Value {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte("id\n" + strings.Repeat("1\n", rows)))
	if err := errors.Join(err, packer.Close()); err != nil {
		tb.Fatal(err)
	}
	return writeFile(tb, "equal.csv.gz", packed.Bytes())
}

func longNameFile(tb testing.TB) value.Value {
	content := bytes.NewBufferString("id," + strings.Repeat("n", 60_000) + "\n")
	for id := range 50_000 {
		fmt.Fprintf(content, "%d,1\n", id)
	}
	return writeFile(tb, "long.csv", content.Bytes())
}

func (c client) wantRefusedImport(file value.Value, code diag.Code, words string) {
	c.Helper()
	c.run("CREATE TABLE IF NOT EXISTS imported (id NUMBER PARTITION KEY)")
	_, err := c.session.Exec(c.Context(), "IMPORT INTO imported FROM ?", file)
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		c.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func TestTheFirstFaultEndsAnImport(t *testing.T) {
	c, file := inMemory(t), equalKeysFile(t, 2_000_000)
	if got := allocatedBy(func() { c.wantRefusedImport(file, diag.DuplicateKey, "equal.csv.gz:3:") }) / megabyte; got > 20 {
		t.Errorf("it took %.0f MB", got)
	}
}

func TestASmallFileCannotFillTheMemory(t *testing.T) {
	c, file := inMemory(t), longNameFile(t)
	if got := allocatedBy(func() { c.wantRefusedImport(file, diag.Import, "the limit for a file of this size") }) / megabyte; got > 400 {
		t.Errorf("it took %.0f MB", got)
	}
}

func BenchmarkRefusedImport(b *testing.B) {
	refuse := func(name string, file value.Value, code diag.Code) {
		b.Run(name, func(b *testing.B) {
			c, peak := inMemory(b), 0.0
			for b.Loop() {
				peak = max(peak, peakDuring(func() { c.wantRefusedImport(file, code, "") }))
			}
			b.ReportMetric(peak/megabyte, "MB-peak")
		})
	}
	refuse("equal-keys", equalKeysFile(b, 20_000_000), diag.DuplicateKey)
	refuse("long-name", longNameFile(b), diag.Import)
}
