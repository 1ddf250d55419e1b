package reads

import (
	"testing"

	"github.com/keyql/keyql/value"
)

// The items fill more than a page and a wave of writes, and each copy lands further on in the partition that is being read.
func TestACopyNeverReadsItsOwnOutput(t *testing.T) {
	forEachWorld(t, func(w *world) {
		w.must("REPLACE INTO things SELECT 9 AS pk, n AS sk, repeat('x', 1000) AS padding FROM generate_series(1, 1500) AS n")
		w.must("REPLACE INTO things SELECT pk, sk + 1500 AS sk FROM (SELECT * FROM things WHERE pk = 9 CONSISTENT)")
		const check = "SELECT COUNT(*), MAX(sk) AS last FROM things WHERE pk = 9"
		w.wantRows(check, w.must(check).rows, []value.Item{rowOf([]string{"count", "last"}, whole(3000), whole(3000))})
	})
}
