package dynamo

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// longestLag is how long a write must be remembered when memory is short. An index usually has it within a second.
const longestLag = 5 * time.Minute

// maxWrittenBytes bounds the memory of one table's writeLog. It is a variable for the tests.
var maxWrittenBytes = 64 << 20

// writeLog is the items of one table that this client has written.
// DynamoDB does not tell when they reach a global index.
type writeLog struct {
	mu         sync.Mutex
	key        schema.Key
	items      map[value.Item]loggedWrite // by key
	bytes      int
	overflowed time.Time // when it last dropped writes that were younger than longestLag
}

type loggedWrite struct {
	keys value.Item // the item's attributes that are a key of any index, or empty if they are not known
	at   time.Time
}

func (w loggedWrite) size(key value.Item) int {
	const mapEntry = 96
	return mapEntry + len(key) + len(w.keys)
}

// logOf starts anew for a table that has been replaced by one with another key.
func (c *client) logOf(table *schema.Table) *writeLog {
	c.mu.Lock()
	defer c.mu.Unlock()
	log := c.written[table.Name]
	if log == nil || !log.key.Equal(table.Key) {
		log = &writeLog{key: table.Key, items: map[value.Item]loggedWrite{}}
		c.written[table.Name] = log
	}
	return log
}

// noteWrite logs a write if its request, which ended with err, may have made it.
// A deletion needs no entry, since each write tests that its item exists.
func (c *client) noteWrite(w *backend.Write, err error) {
	mayBeMade := err == nil || errors.Is(err, backend.ErrInDoubt)
	if !mayBeMade || w.Verb == backend.Delete || w.Verb == backend.Check || len(w.Table.GlobalIndexes()) == 0 {
		return
	}
	write := loggedWrite{at: time.Now()}
	if w.Verb == backend.Put && err == nil {
		write.keys = indexKeys(w.Table, w.Item)
	}
	log := c.logOf(w.Table)
	log.mu.Lock()
	defer log.mu.Unlock()
	log.set(w.Key(), write)
	if log.bytes > maxWrittenBytes {
		log.shrink()
	}
}

func indexKeys(table *schema.Table, item value.Item) value.Item {
	return item.Pick(schema.Names(table.KeyAttributes()))
}

func (l *writeLog) set(key value.Item, write loggedWrite) {
	if old, ok := l.items[key]; ok {
		l.bytes -= old.size(key)
	}
	l.items[key] = write
	l.bytes += write.size(key)
}

// shrink drops the old writes or, if that frees too little, all of them.
func (l *writeLog) shrink() {
	for key, write := range l.items {
		if time.Since(write.at) > longestLag {
			l.bytes -= write.size(key)
			delete(l.items, key)
		}
	}
	if l.bytes > maxWrittenBytes*3/4 {
		l.items, l.bytes, l.overflowed = map[value.Item]loggedWrite{}, 0, time.Now()
	}
}

// snapshot fails while writes that it has dropped may still be on their way.
func (l *writeLog) snapshot(table *schema.Table) (map[value.Item]loggedWrite, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := longestLag - time.Since(l.overflowed); wait > 0 {
		return nil, diag.New(diag.GSIConsistentRead,
			"this run has just written too many items of %s to tell which of them a global index lacks",
			table.Owner(nil)).
			WithHint("find the items with USING PRIMARY and ALLOW SCAN, or first:\nWAIT %ds;", int(wait.Seconds())+1)
	}
	return maps.Clone(l.items), nil
}

// Written reads each item that an update left with unknown keys, but only once.
func (c *client) Written(ctx context.Context, table *schema.Table, usage *capacity.Usage) ([]value.Item, error) {
	log := c.logOf(table)
	writes, err := log.snapshot(table)
	if err != nil {
		return nil, err
	}
	var items, unknown []value.Item
	for key, write := range writes {
		if write.keys == "" {
			unknown = append(unknown, key)
		} else {
			items = append(items, write.keys)
		}
	}
	var page backend.Page
	for keys := range slices.Chunk(unknown, backend.MaxLookups) {
		var get backend.Get
		for _, key := range keys {
			get.Lookups = append(get.Lookups, backend.Lookup{
				Table: table, Key: table.Key.Values(nil, key), Consistent: true,
			})
		}
		if err := c.Get(ctx, &get, &page, usage); err != nil {
			return nil, err
		}
		for i, key := range keys {
			found := key
			if page.Items[i] != "" {
				found = indexKeys(table, page.Items[i])
			}
			log.learn(key, writes[key], found)
			items = append(items, found)
		}
	}
	return items, nil
}

// learn fills in the keys that a write left, unless another has followed it.
func (l *writeLog) learn(key value.Item, write loggedWrite, keys value.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.items[key] == write {
		l.set(key, loggedWrite{keys, write.at})
	}
}
