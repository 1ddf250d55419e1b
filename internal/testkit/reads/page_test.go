package reads

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func TestPagesJoinedEqualTheUnpagedRead(t *testing.T) {
	forEachWorld(t, func(w *world) {
		backwards := 0
		for range 120 {
			r, k := pick(w, routes...), w.IntN(partitions)
			c := w.filtered(w.keyCondition(r))
			statement := "SELECT " + pick(w, "*", "n", "upper(s) AS u") + r.where(c, k)
			direction := pick(w, "", " ASC", " DESC", " DESC")
			if direction != "" {
				terms := r.partition + direction
				if r.sort != "" {
					terms = pick(w, terms+", ", "") + r.sort + direction
				}
				statement += " ORDER BY " + terms
			}
			joined, _, err := w.pages(statement, 1+w.IntN(5))
			if direction != "" && errors.Is(err, diag.Unsupported) {
				continue // no key has this order
			}
			if want := len(w.matching(r, c, k)); err != nil || len(joined) != want {
				w.Fatalf("%s\ngave %d rows of %d: %v", statement, len(joined), want, err)
			}
			w.wantRows(statement, joined, w.must(statement+" ALLOW SCAN").rows)
			if direction == " DESC" {
				backwards++
			}
		}
		if backwards == 0 {
			w.Error("no read went backwards")
		}
	})
}

// pages follows each page's own statement for the next, and returns all their rows and the items that each read.
func (w *world) pages(statement string, size int) (joined []value.Item, reads []int, err error) {
	for next := fmt.Sprintf("%s PAGE %d ALLOW SCAN", statement, size); next != ""; {
		page, err := w.try(next)
		if err != nil {
			return nil, nil, err
		}
		if len(page.rows) > size || len(page.rows) < size && page.NextPage != "" || len(joined) > len(w.items) {
			w.Fatalf("%s\ngave %d rows after %d, and then %q", next, len(page.rows), len(joined), page.NextPage)
		}
		joined, reads, next = append(joined, page.rows...), append(reads, page.Path.Read), page.NextPage
	}
	return joined, reads, nil
}

func TestAPageReadsOnlyItsOwnItems(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for _, r := range routes {
			for _, where := range []string{"", " WHERE " + r.partition + " = 1", " WHERE " + r.partition + " IN (0, 2, 3)", " WHERE " + r.partition + " = 2 ORDER BY " + r.partition + " DESC"} {
				statement, size := "SELECT * FROM "+r.from+where, 1+w.IntN(5)
				joined, reads, err := w.pages(statement, size)
				want := append(slices.Repeat([]int{size}, len(joined)/size), len(joined)%size)
				if err != nil || !slices.Equal(reads, want) {
					w.Errorf("%s\npages of %d read %v items, not %v: %v", statement, size, reads, want, err)
				}
			}
		}
	})
}

func TestAPageGoesOnAfterAnItemThatIsGone(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for _, r := range routes {
			statement := "SELECT pk, sk FROM " + r.from + " WHERE " + r.partition + " IN (0, 1, 2)"
			all, first := w.must(statement).rows, w.must(statement+" PAGE 3")
			w.must(fmt.Sprintf("DELETE FROM things WHERE pk = %s AND sk = %s", all[2].Get("pk"), all[2].Get("sk")))
			w.wantRows(first.NextPage, w.must(first.NextPage).rows, all[3:6])
		}
	})
}
