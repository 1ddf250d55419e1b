package traffic

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	fewValues   = 12  // are each given their own weight
	fewChoices  = 20  // stand for many values that no key holds
	mostChoices = 100 // stand for many keys, so each is 1% of the calls
)

// spread returns an expression that draws texts as often as they came. Numbered, if not nil, is their common form.
func spread(texts []string, numbered *numbered, most int) string {
	counts := tally(texts)
	left := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	calls := len(texts)
	if len(left) > fewValues {
		if text, ok := numbered.zipf(counts); ok {
			return text
		}
	} else if calls <= fewChoices {
		return pick(slices.Sorted(slices.Values(texts)))
	}

	var hot []string
	for len(hot) < fewValues && !isEven(counts[left[0]], calls, len(left)) {
		hot = append(hot, when(counts[left[0]], calls, left[0]))
		calls -= counts[left[0]]
		delete(counts, left[0])
		left = left[1:]
	}
	rest, ok := numbered.uniform(counts)
	switch slices.Sort(left); {
	case ok && len(left) > fewValues:
	case len(left) <= most && (len(hot) < fewValues || len(left) == 1):
		rest = pick(left)
	default:
		cold := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return counts[text] == 0 })
		slices.Sort(cold)
		rest = pick(evenly(cold, most))
	}
	if hot == nil {
		return rest
	}
	return "CASE " + strings.Join(hot, " ") + " ELSE " + rest + " END"
}

// isEven reports whether chance could give the commonest value its count, were all the values as likely.
func isEven(commonest, calls, values int) bool {
	mean := float64(calls) / float64(values)
	deviation := math.Sqrt(mean * (1 - 1/float64(values)))
	logValues := math.Log(float64(values))
	// The last term is for the long tail of a count whose mean is small.
	return float64(commonest) <= mean+deviation*(1+math.Sqrt(2*logValues))+logValues/3
}

// when returns the branch of a CASE that is taken so many times out of so many.
func when(times, of int, result string) string {
	return "WHEN random() < " + significant(float64(times)/float64(of), 3) + " THEN " + result
}

// pick returns a choice among texts, each weighted by how often it is there.
func pick(texts []string) string {
	if texts = reduced(texts); len(texts) == 1 {
		return texts[0]
	}
	return "pick(" + strings.Join(texts, ", ") + ")"
}

// reduced returns the shortest list with the same proportions, in the order of first appearance.
func reduced(texts []string) (shortest []string) {
	counts, divisor := tally(texts), 0
	for _, count := range counts {
		for count > 0 {
			divisor, count = count, divisor%count
		}
	}
	for _, text := range texts {
		shortest = append(shortest, slices.Repeat([]string{text}, counts[text]/divisor)...)
		delete(counts, text)
	}
	return shortest
}

// evenly returns at most so many of a list, at even steps. If the list is sorted, each value keeps its share.
func evenly[T any](list []T, most int) []T {
	chosen := make([]T, min(most, len(list)))
	for i := range chosen {
		chosen[i] = list[(2*i+1)*len(list)/(2*len(chosen))]
	}
	return chosen
}

// positions returns 0 to n-1, sorted.
func positions(n int, compare func(a, b int) int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, compare)
	return order
}

func tally(texts []string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		counts[text]++
	}
	return counts
}

func distinct(texts []string) int { return len(tally(texts)) }
