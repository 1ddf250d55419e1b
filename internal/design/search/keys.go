package search

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// keys returns the keys worth trying for an index, the plainest first.
func (a attributes) keys() (keys []schema.Key) {
	for i, partition := range a.equal {
		keys = append(keys, a.keysUnder([]schema.Attribute{partition}, slices.Delete(slices.Clone(a.equal), i, i+1))...)
	}
	if len(a.equal) > 1 {
		keys = append(keys, a.keysUnder(a.equal, nil)...) // which spreads the traffic most
	}
	return keys
}

// keysUnder returns keys with one partition key, and sort keys of the other attributes.
func (a attributes) keysUnder(partition, equal []schema.Attribute) (keys []schema.Key) {
	add := func(sort ...[]schema.Attribute) {
		key := schema.Key{Attributes: slices.Concat(partition, slices.Concat(sort...)), Partitions: len(partition)}
		if len(key.Sort()) <= mostOfAKind && !slices.ContainsFunc(keys, key.Equal) {
			keys = append(keys, key)
		}
	}
	add()
	for i := range equal {
		add(equal[i : i+1])
	}
	for _, before := range [][]schema.Attribute{nil, equal} {
		add(before)
		add(before, a.ordered)
		for i := range a.bounded {
			add(before, a.bounded[i:i+1])
		}
	}
	return keys
}

// fit counts the items of the whole period by how they fit a key: those of the table, and those that writes leave.
func (s *searcher) fit(v *variant, key schema.Key) (stored, written cost.Census) {
	return v.full.Sample.Census(key), v.written.Census(key)
}

// tables returns the definitions to add indexes to: one for each key that the table could have.
func (s *searcher) tables(ctx context.Context, present *Design) ([]schema.Definition, error) {
	if s.Extend != nil {
		return []schema.Definition{*s.Extend}, nil
	}
	bare := s.Table.Clone()
	for _, ix := range s.Table.Indexes {
		if !slices.ContainsFunc(s.lookups, func(l *lookup) bool { return l.find.Index == ix.Name }) {
			bare = bare.Without(ix.Name)
		}
	}
	tables := []schema.Definition{bare}
	if len(bare.Indexes) > 0 { // what such an index shows rests on the table's key
		return tables, nil
	}
	keys := s.tableKeys()
	if slices.ContainsFunc(present.faults, func(f fault) bool { return f.hot != nil && f.hot.Index == nil }) {
		keys = append(keys, s.coolerKeys()...)
	}
	for _, key := range keys {
		known := slices.ContainsFunc(tables, func(d schema.Definition) bool { return d.Key.Equal(key) })
		if !known && s.canBeTableKey(key) {
			tables = append(tables, withKey(bare, key))
		}
	}
	return tables, ctx.Err()
}

// tableKeys returns the keys that some lookup could use, and that tell every two items apart.
func (s *searcher) tableKeys() (keys []schema.Key) {
	identity := s.Table.Key.Attributes
	for _, l := range s.lookups {
		a := s.attributesOf(l, l.find, l.Calls[0].Args)
		for _, partition := range a.equal {
			if s.isUnique(partition) {
				keys = append(keys, schema.Key{Attributes: []schema.Attribute{partition}, Partitions: 1})
			}
			for _, sort := range slices.Concat(identity, a.ordered, a.bounded, a.equal) {
				key := schema.Key{Attributes: []schema.Attribute{partition, sort}, Partitions: 1}
				holdsIdentity := !slices.ContainsFunc(identity, func(a schema.Attribute) bool { return !key.Has(a.Name) })
				if sort.Name != partition.Name && !s.isUnique(partition) && (holdsIdentity || s.isUnique(sort)) {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// coolerKeys returns a key that spreads a hot table by its sort key, and leaves the lookups to an index.
func (s *searcher) coolerKeys() []schema.Key {
	key := s.Table.Key
	if len(key.Sort()) == 0 {
		return nil
	}
	return []schema.Key{{Attributes: slices.Concat(key.Sort(), key.Partition()), Partitions: 1}}
}

// isUnique reports whether no two items can share a value of an attribute. That none at hand do is not enough:
// it must be the key, or be a uuid() in every new item, or be assumed to have as many values as there are items.
func (s *searcher) isUnique(a schema.Attribute) bool {
	if key := s.Table.Key.Attributes; len(key) == 1 && key[0] == a {
		return true
	}
	creators := slices.DeleteFunc(slices.Clone(s.writes), func(w *write) bool { return !w.Verb.Creates() })
	assumed := s.Table.Assumed
	promised := !slices.ContainsFunc(creators, func(w *write) bool { return !w.Spreads[a.Name].Unique })
	if distinct := assumed.Distinct[a.Name]; len(creators) == 0 || distinct > 0 && distinct < assumed.Items {
		promised = assumed.Items > 0 && distinct >= assumed.Items
	}
	if !promised {
		return false
	}
	for _, items := range s.Table.Sample.Groups([]string{a.Name}) {
		if len(items) > 1 {
			return false
		}
	}
	return true
}

// canBeTableKey reports whether every item has a key, no write changes it, and each write by key still gives one.
func (s *searcher) canBeTableKey(key schema.Key) bool {
	plain := s.variant(nil)
	stored, written := s.fit(plain, key)
	if stored.Entries < len(plain.full.Sample.Items()) || written.Entries < len(plain.written.Items()) {
		return false
	}
	for _, w := range s.writes {
		if w.PassesOver {
			return false
		}
		for _, a := range key.Attributes {
			// Under another key, a REPLACE that gives an item another value would leave the old one too.
			if !s.Table.Key.Has(a.Name) && (w.sets(a.Name) || w.Verb == workload.Replace && !s.makesOnlyNewItems(w)) {
				return false
			}
		}
	}
	table := &schema.Table{Definition: withKey(s.Table.Definition, key)}
	return !slices.ContainsFunc(s.lookups, func(l *lookup) bool {
		route, err := access.Choose(table, l.find)
		return err != nil || l.mustGet() && route.Method != access.Get || !s.comparesRightly(l, key)
	})
}

func (s *searcher) makesOnlyNewItems(w *write) bool {
	return slices.ContainsFunc(s.Table.Key.Attributes, func(a schema.Attribute) bool { return w.Spreads[a.Name].Unique })
}

// comparesRightly reports whether a lookup compares a key's attributes only with values of their types, as it must.
func (s *searcher) comparesRightly(l *lookup, key schema.Key) bool {
	for test := range l.find.Where.Tests() {
		if access.CheckKeyTypes(key.Attributes, test, l.Calls[0].Args.KindOf) != nil {
			return false
		}
	}
	return true
}

// withKey returns a definition with another key, and no index.
func withKey(definition schema.Definition, key schema.Key) schema.Definition {
	changed := definition.Clone()
	changed.Key, changed.Indexes = key, nil
	changed.NotNull = slices.DeleteFunc(changed.NotNull, key.Has)
	var undeclared []schema.Attribute
	for _, a := range key.Attributes {
		if at := slices.Index(schema.Names(changed.Attributes), a.Name); at >= 0 {
			changed.Attributes[at] = a
		} else {
			undeclared = append(undeclared, a)
		}
	}
	changed.Attributes = append(undeclared, changed.Attributes...)
	return changed
}
