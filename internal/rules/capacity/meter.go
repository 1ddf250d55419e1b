package capacity

import "maps"

// Meter adds up the units of many statements. It is a map, so use make.
type Meter map[payer]Units

type payer struct{ table, index string }

// Add counts a statement's units.
func (m Meter) Add(usage Usage) {
	for _, u := range usage {
		sum := m.Of(u.Table, u.Index)
		sum.add(u)
		m[payer{u.Table, u.Index}] = sum
	}
}

// Of returns the units of one table, or of one of its indexes.
func (m Meter) Of(table, index string) Units {
	sum := m[payer{table, index}]
	sum.Table, sum.Index = table, index
	return sum
}

// Forget drops the units of an index or, if that is empty, of a table and all its indexes.
func (m Meter) Forget(table, index string) {
	maps.DeleteFunc(m, func(p payer, _ Units) bool { return p.table == table && (index == "" || p.index == index) })
}
