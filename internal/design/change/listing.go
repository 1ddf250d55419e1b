package change

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Listing returns a row for each change, the worst first. Its message is the verdict, in one line.
func (d *Diff) Listing() *report.Listing {
	changes := d.Changes()
	slices.SortStableFunc(changes, func(a, b *Change) int { return cmp.Compare(b.Risk, a.Risk) })
	listing := report.NewListing(report.Changes, "table", "index", "change", "risk", "why", "once", "month", "instead")
	listing.Header.Open = true // a column that no row has is not shown
	listing.Message = verdict(changes)
	for _, c := range changes {
		listing.Add(
			report.Text("table", c.Table), report.Text("index", c.Index), report.Text("change", c.Summary),
			report.Text("risk", c.Risk.String()), report.Text("why", strings.Join(c.Why, " ")),
			dollars("once", c.Once), dollars("month", c.Month), report.Text("instead", c.Instead),
		)
	}
	return listing
}

func dollars(column string, amount *float64) value.Attribute {
	if amount == nil {
		return value.Attribute{Name: column}
	}
	return report.Amount(column, rounded(*amount))
}

// rounded gives cents, or a few digits of less than a dollar.
func rounded(dollars float64) float64 {
	if math.Abs(dollars) < 1 {
		return capacity.Round(dollars)
	}
	return math.Round(dollars*100) / 100
}

func verdict(changes []*Change) string {
	if len(changes) == 0 {
		return "No table changes."
	}
	var counts [Destroys + 1]int
	var once, month float64
	for _, c := range changes {
		counts[c.Risk]++
		once, month = once+*cmp.Or(c.Once, new(0.0)), month+*cmp.Or(c.Month, new(0.0))
	}
	line := "Safe: " + quote.Count(len(changes), "change") + "."
	if counts[Safe] < len(changes) {
		var parts []string
		for risk, count := range slices.Backward(counts[:]) {
			if count > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", count, Risk(risk)))
			}
		}
		line = "Not safe: " + quote.Count(len(changes), "change") + " (" + strings.Join(parts, ", ") + ")."
	}
	if math.Abs(once)+math.Abs(month) >= 0.01 {
		line += fmt.Sprintf(" Dollars: %.2f once, and %+.2f a month.", once, month)
	}
	return line
}
