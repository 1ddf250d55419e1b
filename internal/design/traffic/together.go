package traffic

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// drawTogether makes values that were looked up together come up together, as a partition key and its sort key must
// to find an item. It leaves alone those that were seen to vary freely.
func drawTogether(columns []*column) {
	const fewestRows, mostValues = 10, 1000
	columns = slices.DeleteFunc(columns, func(c *column) bool { return distinct(c.texts) == 1 })
	if len(columns) < 2 || areIndependent(columns) {
		return
	}
	tuples := tuplesOf(columns)
	slices.Sort(tuples)
	rows := reduced(evenly(tuples, min(max(mostValues/len(columns), fewestRows), mostChoices)))

	calls := map[string]int{} // one that had each tuple
	for call, tuple := range tuplesOf(columns) {
		calls[tuple] = call
	}
	for _, c := range columns {
		var choices []string
		for _, row := range rows {
			choices = append(choices, c.texts[calls[row]])
		}
		c.drawn = "pick_together(" + strings.Join(choices, ", ") + ")"
	}
}

// areIndependent reports whether mixing the columns' values gives no combinations beyond what chance would.
// That shows only where combinations repeat.
func areIndependent(columns []*column) bool {
	const fewestCalls = 50
	calls := len(columns[0].texts)
	if calls < fewestCalls || slices.ContainsFunc(columns, func(c *column) bool { return c.role == bound }) {
		return false
	}
	random := rand.New(&rand.PCG{})
	var mixed []*column
	for _, c := range columns {
		texts := slices.Clone(c.texts)
		random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
		mixed = append(mixed, &column{texts: texts})
	}
	seen, byChance := float64(distinct(tuplesOf(columns))), float64(distinct(tuplesOf(mixed)))
	return byChance <= 0.8*float64(calls) && seen >= 0.95*byChance
}

// tuplesOf returns a text for each call, which is equal for calls that are equal in every column.
func tuplesOf(columns []*column) (tuples []string) {
	for _, c := range columns {
		if tuples == nil {
			tuples = make([]string, len(c.texts))
		}
		for call, text := range c.texts {
			tuples[call] += text + ","
		}
	}
	return tuples
}
