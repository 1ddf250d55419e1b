package storage

import "slices"

// runs is a tree's keys in order, each with its item's slot.
//
// buntdb spends about 80 bytes and a search on each of its own keys, so it is given a run of ours at a time.
// A run is filed under its bound: its keys are at most that, and above the bound of the run before.
type runs struct {
	byBound ordered[run]
	// These are kept only for their buffers.
	reader runReader
	writer runWriter
	found  []slot
}

// lastBound is above every key, and within allKeys.
var lastBound = allKeys.high[1:]

// holding returns the run in which a key belongs, which may be empty.
func (rs *runs) holding(key string) (bound string, r run) {
	bound, r = rs.byBound.first(span{key, allKeys.high}, ascending)
	if bound == "" {
		return lastBound, ""
	}
	return bound, r
}

// each visits the slots of a span's keys until visit returns false. Visit must not use the runs.
func (rs *runs) each(keys span, way direction, visit func(slot) bool) {
	bounds := span{keys.low, allKeys.high}
	if way == descending {
		last, _ := rs.holding(keys.high)
		bounds.high = last + "\x00"
	}
	rs.byBound.each(bounds, way, func(bound string, r run) bool {
		found := rs.within(keys, r)
		if way == descending {
			slices.Reverse(found)
		}
		for _, place := range found {
			if !visit(place) {
				return false
			}
		}
		return way == descending || bound < keys.high
	})
}

// within returns the slots of those of a run's keys that are in a span. They last until the next call.
func (rs *runs) within(keys span, r run) []slot {
	reader := &rs.reader
	reader.rest, rs.found = r, rs.found[:0]
	for reader.next() {
		if len(rs.found) == 0 && string(reader.key) < keys.low {
			continue
		}
		if string(reader.key) >= keys.high {
			break
		}
		rs.found = append(rs.found, reader.slot)
	}
	return rs.found
}

// change sets and removes keys, and rewrites each run once. The operations are sorted, and their keys distinct.
func (rs *runs) change(ops []operation) {
	for len(ops) > 0 {
		bound, old := rs.holding(ops[0].key)
		count := 1
		for count < len(ops) && ops[count].key <= bound {
			count++
		}
		rs.merge(old, ops[:count])
		rs.byBound.setOrDelete(bound, rs.writer.finish())
		ops = ops[count:]
	}
}

// merge writes what the operations make of a run.
func (rs *runs) merge(old run, ops []operation) {
	reader := &rs.reader
	reader.rest = old
	for hasKey := reader.next(); hasKey || len(ops) > 0; {
		rs.cutIfLong(len(reader.rest) + len(ops)*headerBytes)
		if len(ops) == 0 || hasKey && string(reader.key) < ops[0].key {
			rs.writer.add(reader.key, reader.slot)
			hasKey = reader.next()
			continue
		}
		if hasKey && string(reader.key) == ops[0].key {
			hasKey = reader.next()
		}
		if ops[0].action == setKey {
			rs.writer.add([]byte(ops[0].key), ops[0].slot)
		}
		ops = ops[1:]
	}
}

// cutIfLong files what has been written as a run of its own, if that is long and about enough bytes are to come.
func (rs *runs) cutIfLong(toCome int) {
	if rs.writer.isLong() && toCome >= runBytes/2 {
		bound := string(rs.writer.last)
		rs.byBound.set(bound, rs.writer.finish())
	}
}
