package capacity

import (
	"slices"
	"sync"
)

// Meter adds up the units of many requests. It is safe for concurrent use, and requests to
// different tables share no lock. The zero Meter is empty.
type Meter struct {
	tables sync.Map // of *tableMeter, by name
}

type tableMeter struct {
	mu    sync.Mutex
	usage Usage
}

func (m *Meter) find(table string) *tableMeter {
	found, _ := m.tables.Load(table)
	meter, _ := found.(*tableMeter)
	return meter
}

func (m *Meter) findOrStart(table string) *tableMeter {
	if meter := m.find(table); meter != nil {
		return meter
	}
	stored, _ := m.tables.LoadOrStore(table, &tableMeter{})
	return stored.(*tableMeter)
}

// Add counts a request's units.
func (m *Meter) Add(usage Usage) {
	var meter *tableMeter
	for i, units := range usage {
		if i == 0 || units.Table != usage[i-1].Table {
			meter = m.findOrStart(units.Table)
		}
		meter.mu.Lock()
		meter.usage.Add(units)
		meter.mu.Unlock()
	}
}

// Of returns the units of one table, or of one of its indexes.
func (m *Meter) Of(table, index string) Units {
	meter := m.find(table)
	if meter == nil {
		return Units{Table: table, Index: index}
	}
	meter.mu.Lock()
	defer meter.mu.Unlock()
	return meter.usage.Of(table, index)
}

// ForgetTable drops the units of a table and all its indexes.
func (m *Meter) ForgetTable(table string) { m.tables.Delete(table) }

// ForgetIndex drops the units of an index.
func (m *Meter) ForgetIndex(table, index string) {
	meter := m.find(table)
	if meter == nil {
		return
	}
	meter.mu.Lock()
	defer meter.mu.Unlock()
	meter.usage = slices.DeleteFunc(meter.usage, func(u Units) bool { return u.Index == index })
}

// Reset drops all the units.
func (m *Meter) Reset() { m.tables.Clear() }
