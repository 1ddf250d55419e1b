package search

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Derived is an attribute that a design adds for an index's sake, and that the writes must then set.
// It is a shard number, or else a mark on the few items that meet a condition, which makes an index sparse.
type Derived struct {
	Name   string
	Shards int

	of        string          // the attribute that it splits, or that the condition is about
	condition *expr.Condition // of a mark
	args      expr.Args
	upkeep    map[place]upkeep // for each write that must know of it
	column    []value.Value    // its value in each of the table's items, once that is needed
}

// upkeep is what a write must do about a derived attribute.
type upkeep uint8

const (
	setAlways upkeep = iota + 1
	setIfMet
	remove
)

// mark is the value of a sparse index's attribute.
var mark = value.Int(1)

func isShard(d *Derived) bool { return d.Shards > 0 }

// conditionSQL returns the condition of a mark, as SQL.
func (d *Derived) conditionSQL() string { return d.condition.Format(d.args) }

func (d *Derived) attribute() schema.Attribute {
	return schema.Attribute{Name: d.Name, Kind: value.KindNumber}
}

// values returns all that the attribute can have.
func (d *Derived) values() (values []value.Value) {
	for shard := range d.Shards {
		values = append(values, value.Int(int64(shard)))
	}
	if values == nil {
		return []value.Value{mark}
	}
	return values
}

// test returns the test that a lookup adds, with its values in the slots from one on.
func (d *Derived) test(slot int) *expr.Condition {
	operands := []expr.Operand{expr.Attribute(d.Name)}
	for i := range d.values() {
		operands = append(operands, expr.Operand{Form: expr.Literal, Slot: slot + i})
	}
	if d.Shards == 0 {
		return expr.NewTest(expr.Equal, operands...)
	}
	return &expr.Condition{Op: expr.In, Operands: operands}
}

// valueIn returns the attribute's value in the nth of some items, which is missing if that is not to have it.
func (d *Derived) valueIn(item value.Item, n int) value.Value {
	switch {
	case d.Shards > 0:
		return d.shardOf(n)
	case d.condition.Holds(item, d.args):
		return mark
	}
	return value.Value{}
}

// added returns the nth of some items, with the attribute if it is to have it.
func (d *Derived) added(item value.Item, n int) value.Item {
	if v := d.valueIn(item, n); !v.Missing() {
		return item.With(d.Name, v)
	}
	return item
}

// shardOf spreads numbers evenly over the shards, with no period that generated items could share.
func (d *Derived) shardOf(n int) value.Value {
	_, fraction := math.Modf(float64(n) * math.Sqrt2)
	return value.Int(int64(fraction * float64(d.Shards)))
}

// marksFor returns a mark for each attribute that a lookup always tests alike,
// if few items pass and the writes can keep it.
func (s *searcher) marksFor(l *lookup) (marks []*Derived) {
	args := l.Calls[0].Args
	for _, name := range l.find.Where.Attributes() {
		tests := slices.DeleteFunc(slices.Clone(l.find.Where.Split(expr.And)), func(test *expr.Condition) bool {
			return !slices.Equal(test.Attributes(), []string{name})
		})
		condition := expr.Join(expr.And, tests)
		if condition == nil || condition.Holds("", args) || s.Table.Key.Has(name) || !s.isConstant(l, name, condition) {
			continue
		}
		d := &Derived{of: name, condition: condition, args: args}
		if s.isRare(d) && s.planMark(d) {
			marks = append(marks, s.register(d, markName(name, condition, args)))
		}
	}
	return marks
}

// isConstant reports whether a condition on an attribute has the same values in every call, now and later.
func (s *searcher) isConstant(l *lookup, attribute string, condition *expr.Condition) bool {
	pattern, _ := l.in(s.Table)
	if s.Unrated {
		return false // a statement that was run says nothing of its next values
	}
	if spread, known := l.Spreads[attribute]; known {
		return !spread.Fresh && len(spread.Axes) == 0 && condition.Op == expr.Equal
	}
	first := condition.Format(l.Calls[0].Args)
	differs := func(call workload.Call) bool { return condition.Format(call.Args) != first }
	return pattern.Redraw == nil && !slices.ContainsFunc(l.Calls, differs)
}

// isRare reports whether an index of only the marked items would be much the smaller for it.
func (s *searcher) isRare(d *Derived) bool {
	for _, sample := range []*cost.Sample{s.Table.Sample, s.variant(nil).written} {
		if slices.ContainsFunc(sample.Items(), func(item value.Item) bool {
			// An item without the attribute is not in a plain index either, but a test for presence can have none.
			return !d.condition.Holds(item, d.args) && (d.condition.Op != expr.Equal || !item.Get(d.of).Missing())
		}) {
			return true
		}
	}
	return false
}

// planMark works out what each write must do about a mark. It reports false if SQL cannot say that.
func (s *searcher) planMark(d *Derived) bool {
	d.upkeep = map[place]upkeep{}
	for _, w := range s.writes {
		storesItems := w.Verb == workload.Insert || w.Verb == workload.Replace
		if !storesItems && !w.sets(d.of) {
			continue
		}
		met := 0
		for _, change := range w.changes {
			if d.condition.Holds(change.After, d.args) {
				met++
			}
		}
		// A read tests the condition too, so a mark too many does no harm. One too few would hide an item,
		// so it is not enough that no drawn call meets the condition.
		mayMeet := met > 0 || slices.Contains(w.Varying, d.of)
		switch {
		case len(w.changes) == 0, storesItems && !w.isOneRow():
			return false
		case met == len(w.changes):
			d.upkeep[w.place] = setAlways
		case mayMeet && (!storesItems || w.Transactional):
			return false
		case mayMeet:
			d.upkeep[w.place] = setIfMet
		case !storesItems:
			d.upkeep[w.place] = remove
		}
	}
	return true
}

// isOneRow reports whether an INSERT or a REPLACE spells out one item, to which an attribute can be added.
func (w *write) isOneRow() bool { return len(w.Spreads) > 0 }

// shardFor returns a number that splits the partitions of a key, or nil if some write cannot be given one.
func (s *searcher) shardFor(key schema.Key, shards int) *Derived {
	// Each number takes a copy of the items, so one that has been tried serves if it has only a few more shards.
	for _, name := range slices.Sorted(maps.Keys(s.derived)) {
		if d := s.derived[name]; d.of == key.Attributes[0].Name && d.Shards >= shards && 4*d.Shards <= 5*shards {
			return d
		}
	}
	d := &Derived{Shards: shards, of: key.Attributes[0].Name, upkeep: map[place]upkeep{}}
	for _, w := range s.writes {
		if w.Verb.Creates() {
			if w.Verb != workload.Upsert && !w.isOneRow() {
				return nil
			}
			d.upkeep[w.place] = setAlways
		}
	}
	return s.register(d, key.Attributes[0].Name+"_shard")
}

func markName(attribute string, condition *expr.Condition, args expr.Args) string {
	const longestValue = 20
	switch test := condition.Split(expr.And)[0]; {
	case condition.Op == expr.Equal && condition.KeyTest() != nil:
		word := strings.ToLower(strings.Trim(args[test.Operands[1].Slot].String(), "'"))
		if name := attribute + "_" + word; len(word) <= longestValue && quote.Name(name) == name {
			return name
		}
	case test.Op == expr.Exists:
		return "has_" + attribute
	}
	return attribute + "_marked"
}

// register gives a derived attribute a name that no item has. If one like it has been made, it returns that.
func (s *searcher) register(d *Derived, name string) *Derived {
	for n := 1; ; n++ {
		d.Name = name
		if n > 1 {
			d.Name += "_" + strconv.Itoa(n)
		}
		known := s.derived[d.Name]
		switch {
		case known != nil && known.Shards == d.Shards && known.conditionSQL() == d.conditionSQL():
			return known
		case known == nil && !s.isTaken(d.Name):
			s.derived[d.Name] = d
			return d
		}
	}
}

func (s *searcher) isTaken(name string) bool {
	isTested := func(l *lookup) bool { return slices.Contains(l.find.Where.Attributes(), name) }
	return schema.KindOf(s.Table.TypedAttributes(), name) != value.KindMissing ||
		slices.ContainsFunc(s.lookups, isTested) ||
		slices.Contains(s.Table.Sample.Attributes(), name) || slices.Contains(s.variant(nil).written.Attributes(), name)
}

// addTo notes in an edit what a write must do about the attribute.
func (d *Derived) addTo(edit *workload.Edit, at place) {
	store := workload.Store{Attribute: d.Name, Value: mark.String()}
	switch {
	case d.upkeep[at] == 0:
		return
	case d.upkeep[at] == remove:
		edit.Removes = append(edit.Removes, d.Name)
		return
	case d.upkeep[at] == setIfMet:
		store.When = d.conditionSQL()
	case d.Shards > 0:
		store.Value = fmt.Sprintf("random_int(0, %d)", d.Shards-1)
	}
	edit.Stores = append(edit.Stores, store)
}
