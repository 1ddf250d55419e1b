package cost

import "github.com/keyql/keyql/internal/workload"

// Statistics is what is known of a table's items at one time. It remembers what has been priced on it,
// so that many designs cost little more than one. It is not safe for concurrent use.
type Statistics struct {
	Cohorts []*Cohort
	// Overwrites is the share of each step's calls that find an item under their key.
	Overwrites map[*workload.Step]float64
	// Effort is how many items the calls of one step may examine in all. Past that, some stand for the rest.
	Effort int
	// Earlier, if set, is of the same table at another time. What costs the same at any time is priced only there.
	Earlier *Statistics

	readings map[readingKey]*reading
	upkeeps  map[upkeepKey]*Charge
	largest  map[layout]Partition
}

// FullEffort prices a step in about a tenth of a second at most.
const FullEffort = 400_000

// Exactly returns the statistics of a table that has just these items.
func Exactly(sample *Sample) *Statistics {
	return &Statistics{Cohorts: []*Cohort{{Sample: sample, Count: float64(len(sample.items))}}, Effort: FullEffort}
}

// Cohort is items of one origin, such as those that are stored or those that a pattern will add.
type Cohort struct {
	*Sample
	Count float64 // of the items that the sample stands for
	// Drawn means that the sample is surely a random one.
	Drawn bool
	// Distinct, if set, returns how many values some attributes have together, or 0 if that is not known.
	Distinct func(attributes []string) float64

	extrapolations map[*grouping]*extrapolation
}

// scale returns how many items each of the sample's stands for.
func (c *Cohort) scale() float64 { return c.Count / float64(max(1, len(c.items))) }

// isExact reports whether the sample is the whole table.
func (s *Statistics) isExact() bool {
	return len(s.Cohorts) == 1 && s.Cohorts[0].Count == float64(len(s.Cohorts[0].items))
}

func (c *Cohort) known(attributes ...string) float64 {
	if c.Distinct == nil {
		return 0
	}
	return c.Distinct(attributes)
}

// distinct returns how many values some attributes have together.
func (c *Cohort) distinct(attributes []string) float64 {
	if known := c.known(attributes...); known > 0 {
		return known
	}
	estimate := c.groupedBy(attributes).frequencies.estimateDistinct(c.scale())
	if len(attributes) == 1 {
		return estimate
	}
	least, most := 0.0, 1.0
	for i := range attributes {
		alone := c.distinct(attributes[i : i+1])
		least, most = max(least, alone), most*alone
	}
	return min(max(estimate, least), most)
}

func (c *Cohort) extrapolationBy(attributes []string) *extrapolation {
	g := c.groupedBy(attributes)
	if c.extrapolations[g] == nil {
		if c.extrapolations == nil {
			c.extrapolations = map[*grouping]*extrapolation{}
		}
		c.extrapolations[g] = g.frequencies.extrapolate(c.scale(), c.distinct(attributes), c.Drawn)
	}
	return c.extrapolations[g]
}

// Guess is how many values an attribute was taken to have, since nobody had said.
type Guess struct {
	Table, Attribute string
	Distinct         float64
	Closed           bool // whether those are the sample's own, and no more come as the table grows
}

// guesses returns what a lookup by some attributes rests on.
func (s *Statistics) guesses(table string, attributes []string) (guesses []Guess) {
	for _, c := range s.Cohorts {
		if c.Drawn || c.scale() <= 1 || c.known(attributes...) > 0 {
			continue
		}
		for i, name := range attributes {
			if c.known(name) > 0 {
				continue
			}
			if f := &c.groupedBy(attributes[i : i+1]).frequencies; f.items > 0 {
				guesses = append(
					guesses,
					Guess{Table: table, Attribute: name, Distinct: f.estimateDistinct(c.scale()), Closed: f.closed()},
				)
			}
		}
	}
	return guesses
}
