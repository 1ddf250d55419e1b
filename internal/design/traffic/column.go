package traffic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// role is what a value is for, which decides what its expression must preserve.
type role int

const (
	// fixed is a value that stays one constant. In a + random_int(1, 9), chance would make keyql read the item first.
	fixed    role = iota
	lookedUp      // it must find the items that it found
	bound         // the same, and it is an end of a BETWEEN
	indexed       // it is stored in a key
	stored
	expiry // it is stored in the TTL attribute
	fresh  // it must never come twice
)

const (
	uuidBytes       = 36
	longestConstant = 256 // in bytes
	longestChoice   = 64  // on average, of a stored value that is in no key
	// fewestForFresh is how many values must all differ to show that they are not a closed set.
	fewestForFresh = 10
)

// column is the values that one place in a statement was given.
type column struct {
	attribute string
	role      role
	fields    []workload.Field
	texts     []string // of each field, as an expression
	times     []time.Time
	drawn     string // the expression, once it is decided
}

func (c *column) add(field workload.Field, at time.Time) {
	text := filler(field.Kind, func(overhead int) string { return strconv.Itoa(field.Size - overhead) })
	if !field.Value.Missing() {
		text = field.Value.String()
	}
	c.fields, c.texts, c.times = append(c.fields, field), append(c.texts, text), append(c.times, at)
}

// expression returns what draws values like the column's.
func (c *column) expression() string {
	if c.drawn == "" {
		c.drawn = c.fit()
	}
	return c.drawn
}

func (c *column) fit() string {
	if c.role == expiry {
		if text, ok := c.fromNow(); ok {
			return text
		}
	}
	isStored := c.role == stored || c.role == expiry
	switch {
	case c.role == fixed:
		return c.bySize(1)[0]
	case c.role == fresh:
		return c.freshKey()
	case c.role == lookedUp || c.role == bound:
		return spread(c.texts, numberedOf(c.fields), mostChoices)
	case distinct(c.texts) == 1 && c.fields[0].Size <= longestConstant:
		return c.texts[0]
	case isStored && mean(c.sizes()) > longestChoice:
		return c.bulk()
	case c.neverRepeats() && c.role == indexed:
		return c.freshKey()
	case c.neverRepeats() && c.all(value.KindString):
		return c.freshText(false)
	case isStored:
		return spread(c.texts, numberedOf(c.fields).anywhere(), fewChoices)
	}
	return spread(c.texts, numberedOf(c.fields), mostChoices)
}

func (c *column) neverRepeats() bool {
	return len(c.texts) >= fewestForFresh && distinct(c.texts) == len(c.texts)
}

func (c *column) all(kind value.Kind) bool {
	return !slices.ContainsFunc(c.fields, func(f workload.Field) bool { return f.Kind != kind })
}

func (c *column) sizes() (sizes []int) {
	for _, field := range c.fields {
		sizes = append(sizes, field.Size)
	}
	return sizes
}

// bySize returns so many of the values, evenly chosen from the smallest to the largest.
func (c *column) bySize(most int) (texts []string) {
	order := positions(len(c.fields), func(a, b int) int {
		return cmp.Or(c.fields[a].Size-c.fields[b].Size, strings.Compare(c.texts[a], c.texts[b]))
	})
	for _, i := range evenly(order, most) {
		texts = append(texts, c.texts[i])
	}
	return texts
}

// fromNow keeps the distance between a write and its time of expiry.
func (c *column) fromNow() (string, bool) {
	var lives []int
	for i, field := range c.fields {
		seconds, err := strconv.ParseFloat(c.texts[i], 64)
		if err != nil || field.Kind != value.KindNumber || seconds > 1e11 {
			return "", false
		}
		lives = append(lives, int(int64(seconds)-c.times[i].Unix()))
	}
	const jitter = 2 // seconds, as between the client's clock and ours
	low, high := slices.Min(lives), slices.Max(lives)
	if high-low <= jitter {
		return fmt.Sprintf("now() + %d", high), low > 0
	}
	return "now() + " + amounts(lives), low > 0
}

// freshKey returns an expression that never gives a value twice, if the type has one.
func (c *column) freshKey() string {
	switch {
	case c.all(value.KindString):
		return c.freshText(true)
	case c.all(value.KindNumber):
		return "random_int(1, 999999999999999)"
	}
	return spread(c.texts, nil, mostChoices)
}

// freshText keeps the prefix that tells an item's kind, as in ORDER#, and the mean size.
// A key takes a whole UUID even where that is longer.
func (c *column) freshText(isKey bool) string {
	const fewestDigits, mostDigits = 6, 18
	var prefixes []string
	var rests []int
	for _, field := range c.fields {
		text := field.Value.Text()
		prefix := text[:strings.IndexByte(text, '#')+1]
		prefixes, rests = append(prefixes, quote.String(prefix)), append(rests, field.Size-len(prefix))
	}
	if distinct(prefixes) > fewValues || len(prefixes) > 1 && distinct(prefixes) == len(prefixes) {
		prefixes, rests = []string{"''"}, c.sizes()
	}
	parts, rest := []string{spread(prefixes, nil, fewChoices)}, mean(rests)
	if isKey || rest >= uuidBytes {
		parts = append(slices.DeleteFunc(parts, func(p string) bool { return p == "''" }), "uuid()")
		rest -= uuidBytes
	} else {
		zeros := min(max(rest, fewestDigits), mostDigits) - 1
		parts = append(parts, "random_int(1"+strings.Repeat("0", zeros)+", "+strings.Repeat("9", zeros+1)+")")
		rest -= zeros + 1
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("repeat('x', %d)", rest))
	}
	return strings.Join(parts, " || ")
}

// bulk stands for large values by their sizes. Small documents stay as they were, since an update may reach into them.
func (c *column) bulk() string {
	const documents = 5
	sizes := c.sizes()
	tooLarge := slices.ContainsFunc(c.fields, func(f workload.Field) bool { return f.Value.Missing() })
	if !tooLarge && !c.all(value.KindString) {
		return pick(c.bySize(documents))
	}
	less := func(overhead int) string {
		var counts []int
		for _, size := range sizes {
			counts = append(counts, max(0, size-overhead))
		}
		return amounts(counts)
	}
	if c.all(value.KindString) && distinct(c.texts) > 1 && slices.Min(sizes) >= uuidBytes {
		return "uuid() || repeat('x', " + less(uuidBytes) + ")"
	}
	return filler(c.fields[0].Kind, less)
}

// filler returns a value of a kind, or else a string. Length is told how many bytes the kind itself takes.
func filler(kind value.Kind, length func(overhead int) string) string {
	switch kind {
	case value.KindList:
		return "[repeat('x', " + length(value.List(value.String("")).Size()) + ")]"
	case value.KindMap:
		empty := value.Map(value.NewItem(value.Attribute{Name: "x", Value: value.String("")}))
		return "{x: repeat('x', " + length(empty.Size()) + ")}"
	case value.KindStringSet:
		return "<<repeat('x', " + length(0) + ")>>"
	default:
		return "repeat('x', " + length(0) + ")"
	}
}

// amounts returns a choice among the means of equal parts of the sorted numbers, so it keeps their mean and range.
func amounts(numbers []int) string {
	sorted, parts := slices.Sorted(slices.Values(numbers)), min(len(numbers), fewChoices)
	var means []string
	for i := range parts {
		means = append(means, strconv.Itoa(mean(sorted[i*len(sorted)/parts:(i+1)*len(sorted)/parts])))
	}
	return pick(means)
}

func mean(numbers []int) int {
	sum := 0
	for _, n := range numbers {
		sum += n
	}
	return (sum + len(numbers)/2) / len(numbers)
}
