package storage

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/slots"
)

// publication is what a commit does to streams.
// It is worked out with the commit's changes, and logged and applied with them.
type publication struct {
	streams []backend.Stream // those that it closes, and then those that it opens
	records []labelledRecord
}

type labelledRecord struct {
	label string
	format.StreamRecord
}

// publishDefinition closes and opens streams as a table goes from one definition to another; either may be nil.
// It gives the new one its stream's label.
func (c *commit) publishDefinition(before, after *schema.Table) {
	var was, will schema.Options
	var label string
	if before != nil {
		was, label = before.Options, before.StreamLabel
	}
	if after != nil {
		after.StreamLabel = label
		will = after.Options
	}
	if was.Stream == will.Stream {
		return
	}
	now := c.store.simulation.Load().timestamp()
	if was.Stream != "" {
		closed := streamOf(before)
		closed.Closed = now
		c.published.streams = append(c.published.streams, closed)
	}
	if will.Stream != "" {
		after.StreamLabel = c.store.streams.newLabel(now)
		c.published.streams = append(c.published.streams, streamOf(after))
	}
}

func streamOf(def *schema.Table) backend.Stream {
	return backend.Stream{Table: def.Name, Label: def.StreamLabel, View: def.Options.Stream, Key: def.Key, Oldest: 1}
}

// publishChanges adds a record for each of the commit's changes that changes an item of a table with a stream.
func (c *commit) publishChanges() {
	for i := range c.changes {
		if change := &c.changes[i]; change.table.def.Options.Stream != "" && change.old.item != change.new.item {
			c.publish(change.table.def, change)
		}
	}
}

// publishInserts is publishChanges for many new items.
func (c *commit) publishInserts(def *schema.Table, fresh *slots.Store) {
	if def.Options.Stream == "" {
		return
	}
	for _, stored := range fresh.All() {
		c.publish(def, &itemChange{new: entry{item: stored.Item}})
	}
}

// publishRemovals is publishChanges for the deletion of many items.
func (c *commit) publishRemovals(def *schema.Table, gone *slots.Store) {
	if def.Options.Stream == "" {
		return
	}
	for _, stored := range gone.All() {
		c.publish(def, &itemChange{old: entry{item: stored.Item}})
	}
}

func (c *commit) publish(def *schema.Table, change *itemChange) {
	record := recordOf(def, change.old.item, change.new.item)
	record.At, record.ByTTL = c.store.simulation.Load().timestamp().UnixMilli(), change.expired
	c.published.records = append(c.published.records, labelledRecord{def.StreamLabel, record})
}

func (p *publication) record(payload *format.Payload) {
	for _, info := range p.streams {
		payload.Stream(info)
	}
	for i := range p.records {
		payload.StreamRecord(p.records[i].label, &p.records[i].StreamRecord)
	}
}

func (p *publication) apply(ss *streams) {
	for _, info := range p.streams {
		ss.set(info)
	}
	var st *stream
	for _, record := range p.records {
		if st == nil || st.info.Label != record.label {
			st = ss.find(record.label)
		}
		st.add(record.StreamRecord)
	}
}
