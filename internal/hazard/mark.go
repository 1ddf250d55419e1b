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

// Mark makes reads of single items alter some attributes, as another client might have. A write that then stores the
// mark is surely worked out from the read. It must be called before any request.
func (l *Log) Mark(attributes []string) { l.marked = attributes }

func (l *Log) withMarks(table *schema.Table, item value.Item) value.Item {
	for _, name := range l.marked {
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
	}
	return v
}

func appendMarkable(names []string, name string, v value.Value) []string {
	if marked(v) == v {
		return names
	}
	return append(names, name)
}

// bearsMark reports whether the new value of an attribute, or of a part of one, comes from the old as it was read.
func (l *Log) bearsMark(attribute string, was, is value.Value) bool {
	switch {
	case !slices.Contains(l.marked, attribute) || was == is || was.Kind() != is.Kind():
		return false
	case isCount(is):
		return numberOf(is)-numberOf(was) > countMark/10 // it may have been scaled
	case is.Kind() == value.KindMap:
		for name, member := range was.Item().All() {
			if l.bearsMark(attribute, member, is.Item().Get(name)) {
				return true
			}
		}
	}
	return is == marked(was)
}
