package cost

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Census counts items by how they fit a key.
type Census struct {
	Entries            int
	Mistyped, Missized int
	Incomplete         int // those with the partition key, and without the rest
}

type census struct {
	Census
	entries    []position
	attributes []summary // of the entries
}

// Census counts the sample's items.
func (s *Sample) Census(key schema.Key) Census { return s.census(key).Census }

func (s *Sample) census(key schema.Key) *census {
	if s.all == nil {
		s.all = &census{Census{Entries: len(s.items)}, s.whole.members, s.summarize(s.whole.members)}
	}
	if s.all.surelyFits(key) {
		return s.all
	}
	signature := signed(key).signature
	if s.censuses[signature] == nil {
		s.censuses[signature] = s.countFits(key)
	}
	return s.censuses[signature]
}

// signedCensus is quicker than census for a key that is asked about many times.
func (s *Sample) signedCensus(key signedKey) *census {
	c := s.censuses[key.signature]
	if c == nil {
		c = s.census(key.Key)
		s.censuses[key.signature] = c
	}
	return c
}

func (s *Sample) countFits(key schema.Key) *census {
	c := &census{}
	for at, values := range s.rows(s.whole.members, schema.Names(key.Attributes)) {
		switch key.Fit(values) {
		case schema.Fits:
			c.entries = append(c.entries, at)
		case schema.Mistyped:
			c.Mistyped++
		case schema.Missized:
			c.Missized++
		case schema.Lacking:
			if !slices.ContainsFunc(values[:key.Partitions], value.Value.Missing) {
				c.Incomplete++
			}
		}
	}
	c.Entries, c.attributes = len(c.entries), s.summarize(c.entries)
	return c
}

// surelyFits reports whether the summaries show that every entry fits a key, as they do for most keys.
func (c *census) surelyFits(key schema.Key) bool {
	largest := make([]value.Value, 0, schema.MaxKeyLength)
	for _, a := range key.Attributes {
		at := positionOf(c.attributes, a.Name)
		if at < 0 || c.attributes[at].items < c.Entries || c.attributes[at].irregular {
			return false
		}
		largest = append(largest, c.attributes[at].largest)
	}
	return key.Fit(largest) == schema.Fits
}

// Attributes returns the names that the sample's items have.
func (s *Sample) Attributes() (names []string) {
	for _, a := range s.census(schema.Key{}).attributes {
		names = append(names, a.name)
	}
	return names
}

// summary describes the values that some items have under one name.
type summary struct {
	name         string
	items, bytes int
	largest      value.Value
	largestSize  int
	irregular    bool // whether a value is empty, or of another type than the rest
}

func positionOf(summaries []summary, name string) int {
	return slices.IndexFunc(summaries, func(s summary) bool { return s.name == name })
}

func (s *Sample) summarize(members []position) (summaries []summary) {
	positions := map[string]int{}
	for _, member := range members {
		at := 0 // most items have the same names, so the next is tried first
		for name, v := range s.items[member].All() {
			if at == len(summaries) || summaries[at].name != name {
				var known bool
				if at, known = positions[name]; !known {
					at, positions[name] = len(summaries), len(summaries)
					summaries = append(summaries, summary{name: name})
				}
			}
			summaries[at].add(v)
			at++
		}
	}
	return summaries
}

func (s *summary) add(v value.Value) {
	size := v.Size()
	if s.items == 0 {
		s.largest = v
	}
	s.items++
	s.bytes += len(s.name) + size
	s.irregular = s.irregular || size == 0 || v.Kind() != s.largest.Kind()
	if size > s.largestSize {
		s.largest, s.largestSize = v, size
	}
}
