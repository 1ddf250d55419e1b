package storage

import (
	"maps"
	"strings"
	"sync"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/value"
)

// content is what a tree holds.
type content struct {
	entries    ordered
	partitions map[string]*partition // by encoded partition key
	emptied    int                   // how often one of those has become empty since the last sweep
}

// backlog is a content, and the changes that it has yet to take.
//
// buntdb takes keys in order several times faster than at random. So changes are
// gathered, and sorted and made in batches, by a goroutine of their own while the
// next batch is gathered. None of this shows: the only way to the content is settled.
type backlog struct {
	content content
	steps   []step
	spare   []step // the batch before, once it is done
	working sync.WaitGroup
}

// step is an edit, as far as the content needs it.
type step struct {
	key           string
	item          value.Item // empty to delete the key
	partition     int32      // the length of the key's prefix that stands for the partition
	items, growth int32
	units         float64
}

func (s *step) size() backend.Size {
	return backend.Size{Items: int64(s.items), Bytes: int64(s.growth)}
}

// smallestBatch is worth a goroutine. A larger tree takes larger ones, to keep their keys as close.
const smallestBatch = 4096

func (b *backlog) add(s step, entries int64) {
	if b.steps = append(b.steps, s); len(b.steps) >= max(smallestBatch, int(entries/16)) {
		b.working.Wait()
		b.steps, b.spare = b.spare[:0], b.steps
		b.start(b.spare)
	}
}

// addAll adds steps on new and distinct keys.
func (b *backlog) addAll(steps []step) {
	if b.settled(); len(steps) > 0 {
		b.start(steps)
	}
}

func (b *backlog) start(steps []step) { b.working.Go(func() { b.content.take(steps) }) }

// settled returns the content, with every change made.
func (b *backlog) settled() *content {
	if b.working.Wait(); len(b.steps) > 0 {
		b.content.take(b.steps)
		b.steps = b.steps[:0]
	}
	return &b.content
}

func (b *backlog) close() {
	b.working.Wait()
	b.content.entries.close()
}

// take makes the steps, and clears them.
func (c *content) take(steps []step) {
	sortSteps(steps)
	for rest := steps; len(rest) > 0; {
		rest = c.takePartition(rest)
	}
	clear(steps)
	// An empty partition keeps its units, in case it fills again, until there are many such.
	if c.emptied > max(10_000, len(c.partitions)/2) {
		maps.DeleteFunc(c.partitions, func(_ string, p *partition) bool { return p.size.Items == 0 })
		c.emptied = 0
	}
}

// takePartition makes the leading steps that share a partition, and returns the others.
func (c *content) takePartition(steps []step) []step {
	key := steps[0].key[:steps[0].partition]
	p := c.partitions[key]
	if p == nil {
		p = &partition{}
		c.partitions[key] = p
	}
	for ; len(steps) > 0 && strings.HasPrefix(steps[0].key, key); steps = steps[1:] {
		s := &steps[0]
		if s.item == "" {
			c.entries.delete(s.key)
		} else {
			c.entries.set(s.key, s.item)
		}
		p.size.Add(s.size())
		p.write += s.units
	}
	if p.size.Items == 0 {
		c.emptied++
	}
	return steps
}
