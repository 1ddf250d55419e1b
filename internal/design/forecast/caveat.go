package forecast

import (
	"fmt"
	"math"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/text/quote"
)

func (e *Estimate) addCaveats(samples int) {
	const widestMargin, idleShare = 0.1, 0.5
	say := func(format string, args ...any) {
		e.Caveats = append(e.Caveats, "pattern "+quote.Name(e.Name)+" "+fmt.Sprintf(format, args...))
	}
	var variance, idle float64
	for _, bill := range e.bills {
		variance, idle = variance+bill.Variance, max(idle, bill.Idle)
	}

	if e.Access == string(access.Scan) {
		say("is a scan, so its cost grows with the table")
	}
	if e.Draws > 1 && e.Draws < samples {
		say("handles so many items that only %d calls were sampled", e.Draws)
	}
	// Two standard errors: the true mean is this near 19 times in 20.
	if margin := 2 * math.Sqrt(variance/float64(e.Draws)) / (e.Units.Read / e.Rate); margin > widestMargin {
		say("costs far more for some values than for others, so its units are sure only to within %.0f%%; "+
			"raise the setting samples", 100*margin)
	}
	if idle > idleShare {
		say("changes nothing in %.0f%% of its calls, so no index write is priced for those", 100*idle)
	}
	if e.Read == 0 && e.Units.Write == 0 && e.Units.Read > 0 {
		say("found no item in %s, so it is priced at the least that a read costs; check its key, or load items",
			quote.Count(e.Draws, "call"))
	}
}

// Caveats says which figures rest on too few calls to be sure.
func (l *Load) Caveats() (caveats []string) {
	const fewestDraws = 25 // a count of 25 is sure to within 40%, 19 times in 20
	if l.Index != nil && l.Index.Local {
		return nil
	}
	if len(l.Hottest) > 0 && l.Hottest[0].Draws < fewestDraws && l.Hottest[0].Headroom <= l.Headroom {
		caveats = append(caveats, fmt.Sprintf(
			"the hottest key of %s came up in only %s, perhaps by chance, so its headroom is probably greater than shown",
			l.Table.Owner(l.Index),
			quote.Count(l.Hottest[0].Draws, "sampled call"),
		))
	}
	return caveats
}

// Assumptions words some guesses, each once, with the clause of ASSUME that would settle it.
func Assumptions(guesses []cost.Guess) (lines []string) {
	said := map[[2]string]bool{}
	for _, g := range guesses {
		if said[[2]string{g.Table, g.Attribute}] {
			continue
		}
		said[[2]string{g.Table, g.Attribute}] = true
		values := "values that grow in number with the table, to about " + capacity.Decimal(
			math.Round(capacity.Round(g.Distinct)),
		)
		if g.Closed {
			values = "only the sample's " + quote.Count(int(math.Round(g.Distinct)), "value")
		}
		name := quote.Name(g.Attribute)
		lines = append(
			lines,
			fmt.Sprintf("The figures assume that %s in %s has %s; if not, give ASSUME the clause AND n DISTINCT %s.",
				name, quote.Name(g.Table), values, name),
		)
	}
	return lines
}
