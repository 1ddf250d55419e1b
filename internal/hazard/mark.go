package hazard

import (
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// The marks, which are added to a count and to a word.
const (
	countMark = 1_000_000
	wordMark  = "x"
)

// Marks says what reads of single items alter, as another client might have. A write that then stores the mark is
// surely worked out from the read.
type Marks struct {
	Attributes []string
	Spared     int // how many reads of an item are left alone after each write, since they may be a test's checks
}

// Mark must be called before any request.
func (l *Log) Mark(marks Marks) { l.marks = marks }

// on returns the attributes that are altered in the latest read of an item.
func (m Marks) on(h history) []string {
	if h.reads <= m.Spared {
		return nil
	}
	return m.Attributes
}

func withMarks(table *schema.Table, item value.Item, attributes []string) value.Item {
	for _, name := range attributes {
		if v := item.Get(name); !v.Missing() && !table.Key.Has(name) {
			item = item.With(name, marked(v))
		}
	}
	return item
}

// marked leaves alone what an application is likely to parse, such as a time.
func marked(v value.Value) value.Value {
	switch {
	case isCount(v):
		if more, err := value.ParseNumber(strconv.FormatFloat(numberOf(v)+countMark, 'f', -1, 64)); err == nil {
			return more
		}
	case v.Kind() == value.KindString:
		if first, _ := utf8.DecodeRuneInString(v.Text()); unicode.IsLetter(first) {
			return value.String(v.Text() + wordMark)
		}
	case v.Kind() == value.KindMap:
		var members []value.Attribute
		for name, member := range v.Item().All() {
			members = append(members, value.Attribute{Name: name, Value: marked(member)})
		}
		return value.Map(value.NewItem(members...))
	case v.Kind() == value.KindList:
		return value.List(append(slices.Collect(v.Elements()), extraMember(v))...)
	case isCollection(v):
		if more, err := value.Set(append(slices.Collect(v.Elements()), extraMember(v))...); err == nil {
			return more
		}
	}
	return v
}

// extraMember is the mark of a list or a set. It is like their first member, so that an application can decode it.
func extraMember(collection value.Value) value.Value {
	for first := range collection.Elements() {
		switch first.Kind() {
		case value.KindNumber:
			return value.Int(countMark)
		case value.KindString:
			return value.String(first.Text() + wordMark)
		case value.KindBinary:
			return value.Binary([]byte(first.Text() + wordMark))
		default:
			return marked(first)
		}
	}
	return value.String(wordMark)
}

func appendMarkable(names []string, name string, v value.Value) []string {
	if marked(v) == v {
		return names
	}
	return append(names, name)
}

// bearsMark reports whether a new value comes from the old one with its mark.
func bearsMark(was, is value.Value) bool {
	switch {
	case was == is || was.Kind() != is.Kind():
		return false
	case isCount(is):
		return numberOf(is)-numberOf(was) > countMark/10 // it may have been scaled
	case isCollection(is):
		extra := extraMember(was)
		return slices.Contains(slices.Collect(is.Elements()), extra) &&
			!slices.Contains(slices.Collect(was.Elements()), extra)
	case is.Kind() == value.KindMap:
		for name, member := range was.Item().All() {
			if bearsMark(member, is.Item().Get(name)) {
				return true
			}
		}
	}
	return is == marked(was)
}
