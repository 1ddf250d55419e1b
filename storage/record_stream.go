package storage

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// storedStream is a stream as the file holds it, without its records.
type storedStream struct {
	Table  string            `json:"table"`
	Label  string            `json:"label"`
	View   string            `json:"view"`
	Key    []storedAttribute `json:"key"`
	Oldest uint64            `json:"oldest"`
	Closed int64             `json:"closed,omitempty"` // in milliseconds
}

// storedEvents are in the order of their numbers in the file.
var storedEvents = []backend.Event{backend.Inserted, backend.Modified, backend.Removed}

func (r *records) publication(p *publication) {
	for _, info := range p.streams {
		r.stream(info)
	}
	for i := range p.records {
		r.change(p.records[i].label, &p.records[i].streamRecord)
	}
}

func (r *records) stream(info backend.Stream) {
	stored := storedStream{Table: info.Table, Label: info.Label, View: string(info.View), Key: storedAttributesOf(info.Key.Attributes), Oldest: info.Oldest}
	if !info.Closed.IsZero() {
		stored.Closed = info.Closed.UnixMilli()
	}
	encoded, _ := json.Marshal(stored) // strings and integers always encode
	r.add(streamTag, string(encoded))
}

// change writes a stream's record as an item with one-letter names.
func (r *records) change(label string, record *streamRecord) {
	r.add(changeTag, string(value.NewItem(
		value.Attribute{Name: "a", Value: value.Int(record.at)},
		value.Attribute{Name: "e", Value: value.Int(int64(slices.Index(storedEvents, record.event)))},
		value.Attribute{Name: "k", Value: value.Binary([]byte(record.keys))},
		value.Attribute{Name: "l", Value: value.String(label)},
		value.Attribute{Name: "n", Value: value.Binary([]byte(record.new))},
		value.Attribute{Name: "o", Value: value.Binary([]byte(record.old))},
		value.Attribute{Name: "t", Value: value.Bool(record.byTTL)},
	)))
}

func (r *replay) stream(data []byte) error {
	var stored storedStream
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if len(stored.Key) == 0 || stored.Oldest == 0 || stored.Oldest > math.MaxInt64/2 {
		return diag.New(diag.Corrupt, "a stream has no key or no first record")
	}
	info := backend.Stream{
		Table: stored.Table, Label: stored.Label, View: schema.StreamView(stored.View),
		Key: schema.Key{Attributes: attributesOf(stored.Key), Partitions: 1}, Oldest: stored.Oldest,
	}
	if stored.Closed != 0 {
		info.Closed = time.UnixMilli(stored.Closed)
	}
	r.streams.set(info)
	return nil
}

func (r *replay) change(stored value.Item) error {
	image := func(name string) value.Item { return value.Item(stored.Get(name).Text()) }
	record := streamRecord{keys: image("k"), old: image("o"), new: image("n"), byTTL: stored.Get("t").Bool()}
	at, atErr := strconv.ParseInt(stored.Get("a").Text(), 10, 64)
	event, eventErr := strconv.Atoi(stored.Get("e").Text())
	st := r.streams.find(stored.Get("l").Text())
	if cmp.Or(atErr, eventErr, record.keys.Validate(), record.old.Validate(), record.new.Validate()) != nil || event < 0 || event >= len(storedEvents) || st == nil {
		return diag.New(diag.Corrupt, "a stream's record is malformed, or belongs to no stream")
	}
	record.at, record.event = at, storedEvents[event]
	st.add(record)
	return nil
}
