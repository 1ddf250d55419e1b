package costs

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/value"
)

func BenchmarkGenerateAMillionItems(b *testing.B) {
	const (
		create   = "CREATE TABLE app (PK STRING PARTITION KEY, SK STRING SORT KEY)"
		generate = `INSERT INTO app SELECT 'ORG#' || zipf(200) AS PK, 'TICKET#' || uuid() AS SK, pick('open', 'done') AS status,
			now() - random_int(0, 86400 * 90) AS created FROM generate_series(1, 1000000) AS n`
	)
	load := func(statement string, args ...value.Value) time.Duration {
		c := inMemory(b)
		defer c.close()
		c.run(create)
		c.run("SET seed = 1")
		runtime.GC()
		start := time.Now()
		c.run(statement, args...)
		c.run("SELECT * FROM app LIMIT 1")
		return time.Since(start)
	}
	file := value.String(filepath.Join(b.TempDir(), "app.csv"))
	c := inMemory(b)
	c.run("SET seed = 1")
	c.run("EXPORT ("+strings.TrimPrefix(generate, "INSERT INTO app ")+") TO ?", file)
	var generating, importing time.Duration
	for b.Loop() {
		generating += load(generate)
		importing += load("IMPORT INTO app FROM ?", file)
	}
	b.ReportMetric(generating.Seconds()/float64(b.N), "s-generate")
	b.ReportMetric(generating.Seconds()/importing.Seconds(), "times-import")
}
