package page

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// hues is how many colours the style sheet has for partitions.
const hues = 6

// section is one table's sample, drawn under each of its keys.
type section struct {
	Name     string
	Sampled  int
	Drawings []drawing
}

// drawing is the sample as the table, or one index, holds it.
type drawing struct {
	Kind, Name      string // the kind is table, local or global
	Status          schema.Status
	Partition, Sort []string // the key's attributes
	Projection      string
	Items           float64
	Groups          []group
	Absent          []absence
}

// group is a partition.
type group struct {
	Key  []string
	Rows []row
}

type row struct {
	Tag        tag
	Sort       []string
	Attributes excerpt[attribute]
}

type attribute struct {
	Name, Value string
	Projected   bool
}

// absence is the items that an index leaves out for one reason.
type absence struct {
	Reason string
	Tags   []tag
}

// tag marks an item in every drawing: by a number of its own, and the colour of its partition in the table.
type tag struct{ Number, Hue int }

type taggedItem struct {
	value.Item
	tag tag
}

func sectionOf(t Table) section {
	items := tagged(t.Definition.Key, t.Sample)
	s := section{Name: t.Definition.Name, Sampled: len(items), Drawings: []drawing{draw(t, nil, items)}}
	for i := range t.Definition.Indexes {
		s.Drawings = append(s.Drawings, draw(t, &t.Definition.Indexes[i], items))
	}
	return s
}

// tagged numbers the items in the order of the table's key.
func tagged(key schema.Key, sample []value.Item) []taggedItem {
	items := make([]taggedItem, len(sample))
	for i, item := range sample {
		items[i].Item = item
	}
	number := 0
	for p, partition := range partitioned(key, items) {
		for _, item := range partition {
			item.tag = tag{Number: number + 1, Hue: p % hues}
			items[number] = item
			number++
		}
	}
	return items
}

// partitioned returns copies of the items in the order of a key, cut into its partitions.
func partitioned(key schema.Key, items []taggedItem) [][]taggedItem {
	sorted := slices.SortedStableFunc(slices.Values(items), func(a, b taggedItem) int {
		return slices.CompareFunc(key.Values(nil, a.Item), key.Values(nil, b.Item), value.Compare)
	})
	names := schema.Names(key.Partition())
	var partitions [][]taggedItem
	for i, item := range sorted {
		if i == 0 || item.Pick(names) != sorted[i-1].Pick(names) {
			partitions = append(partitions, nil)
		}
		last := len(partitions) - 1
		partitions[last] = append(partitions[last], item)
	}
	return partitions
}

// draw draws an index or, if ix is nil, the table.
func draw(t Table, ix *schema.Index, items []taggedItem) drawing {
	key := t.Definition.KeyOf(ix)
	d := drawing{Kind: "table", Name: t.Definition.Name}
	d.Partition, d.Sort = schema.Names(key.Partition()), schema.Names(key.Sort())
	d.Items = float64(t.Sizes[""].Items)
	if ix != nil {
		d.Kind, d.Name = ix.Kind(), ix.Name
		d.Status, d.Projection = t.Definition.StateOf(ix).Status, ix.Projection.String()
		d.Items = float64(t.Sizes[ix.Name].Items)
	}
	var held []taggedItem
	for _, item := range items {
		if reason := whyAbsent(key, item.Item); reason != "" {
			d.leaveOut(item.tag, reason)
		} else {
			held = append(held, item)
		}
	}
	for _, partition := range partitioned(key, held) {
		g := group{Key: valuesOf(d.Partition, partition[0].Item)}
		for _, item := range partition {
			attributes := attributesOf(t.Definition, ix, item.Item)
			g.Rows = append(g.Rows, row{item.tag, valuesOf(d.Sort, item.Item), attributes})
		}
		d.Groups = append(d.Groups, g)
	}
	return d
}

func (d *drawing) leaveOut(item tag, reason string) {
	at := slices.IndexFunc(d.Absent, func(a absence) bool { return a.Reason == reason })
	if at < 0 {
		at = len(d.Absent)
		d.Absent = append(d.Absent, absence{Reason: reason})
	}
	d.Absent[at].Tags = append(d.Absent[at].Tags, item)
}

// whyAbsent returns "" for an item that fits the key.
func whyAbsent(key schema.Key, item value.Item) string {
	switch key.FitOf(item) {
	case schema.Lacking:
		var lacking []string
		for _, a := range key.Attributes {
			if item.Get(a.Name).Missing() {
				lacking = append(lacking, clip(a.Name, maxWord))
			}
		}
		return "no " + strings.Join(lacking, ", no ")
	case schema.Mistyped:
		return "a key of the wrong type"
	case schema.Missized:
		return "a key that is empty or too long"
	default:
		return ""
	}
}

func valuesOf(names []string, item value.Item) []string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = plain(item.Get(name))
	}
	return values
}

// attributesOf returns what an item has besides the key that it is drawn under, with what is projected first.
func attributesOf(table *schema.Table, ix *schema.Index, item value.Item) excerpt[attribute] {
	var projected, dropped []attribute
	for name, v := range item.All() {
		switch {
		case table.KeyOf(ix).Has(name):
		case ix == nil || table.Projects(ix, name):
			projected = append(projected, attribute{Name: name, Value: clip(plain(v), maxWord), Projected: true})
		default:
			dropped = append(dropped, attribute{Name: name})
		}
	}
	shown := first(maxAttributes, append(projected, dropped...))
	shown.Shown = slices.Clone(shown.Shown) // so that the rest of a wide item is not kept
	return shown
}
