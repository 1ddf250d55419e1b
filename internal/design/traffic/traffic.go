// Package traffic turns what was observed of requests into CREATE PATTERN statements.
package traffic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// shortestWindow keeps a rate finite when every call came at one instant, as on the manual clock.
const shortestWindow = time.Second

// Windows returns how long each source has been observed: from its first call until now.
func Windows(records []workload.Traffic, now time.Time) map[workload.Source]time.Duration {
	windows := map[workload.Source]time.Duration{}
	for _, record := range records {
		for _, use := range record.Uses {
			windows[record.Source] = max(windows[record.Source], now.Sub(use.Since), shortestWindow)
		}
	}
	return windows
}

// Patterns returns the statements that stand for each record, without semicolons.
// Most have one. A batch has one for each kind of write, and a transaction is under the record of its first action.
func Patterns(records []workload.Traffic, now time.Time) [][]string {
	windows, taken := Windows(records, now), map[string]bool{}
	patterns := make([][]string, len(records))
	for i, record := range records {
		for _, use := range record.Uses {
			stem := nameOf(&use)
			name := stem
			for n := 2; taken[name]; n++ {
				name = stem + "_" + strconv.Itoa(n)
			}
			taken[name] = true
			rate := rateOf(use.Calls, windows[record.Source])
			patterns[i] = append(patterns[i], "CREATE PATTERN "+quote.Name(name)+" RATE "+rate+" AS "+bodyOf(&use))
		}
	}
	return patterns
}

// nameOf rests only on the shape, so a name does not change with the order of requests.
func nameOf(use *workload.Use) string {
	const longestTable = 40
	first := use.Statements[0]
	verb := strings.ToLower(string(first.Verb))
	if use.Transaction {
		verb = "transact"
	}
	return fmt.Sprintf("%s_%.*s_%04x", verb, longestTable, first.Table, uint16(use.ID))
}

// rateOf uses the shortest period that has at least one call, so that rounding never leaves zero.
func rateOf(calls int, window time.Duration) string {
	rate, period := float64(calls)/window.Seconds(), "s"
	for _, longer := range []struct {
		name  string
		times float64
	}{{"min", 60}, {"h", 60}, {"day", 24}} {
		if rate < 1 {
			rate, period = rate*longer.times, longer.name
		}
	}
	return significant(rate, 4) + "/" + period
}

// significant writes a number with so many significant digits, and no exponent.
func significant(n float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', digits, 64), 64)
	return capacity.Decimal(rounded)
}

// bodyOf returns what follows AS.
func bodyOf(use *workload.Use) string {
	texts := []string{use.Verbatim}
	if use.Verbatim == "" {
		texts = statementsOf(use)
	}
	if use.Transaction {
		return "(" + strings.Join(texts, "; ") + ")"
	}
	return texts[0]
}

func statementsOf(use *workload.Use) (texts []string) {
	var statements []*statement
	var lookups []*column
	for i := range use.Statements {
		s := newStatement(use, i)
		statements = append(statements, s)
		lookups = append(lookups, slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool {
			return c.role != lookedUp && c.role != bound
		})...)
	}
	drawTogether(lookups)
	for _, s := range statements {
		texts = append(texts, s.sql())
	}
	return texts
}
