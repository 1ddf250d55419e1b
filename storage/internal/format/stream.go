package format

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

// StreamRecord is a change of one item, with the images that its stream's view has.
type StreamRecord struct {
	At             int64 // milliseconds since 1970
	Event          backend.Event
	ByTTL          bool
	Keys, Old, New value.Item
}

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

// Stream records that a stream opens or closes.
func (p *Payload) Stream(info backend.Stream) {
	stored := storedStream{
		Table:  info.Table,
		Label:  info.Label,
		View:   string(info.View),
		Key:    storedAttributesOf(info.Key.Attributes),
		Oldest: info.Oldest,
	}
	if !info.Closed.IsZero() {
		stored.Closed = info.Closed.UnixMilli()
	}
	encoded, _ := json.Marshal(stored) // strings and integers always encode
	p.add(streamTag, string(encoded))
}

// StreamRecord adds a stream's next record, as an item with one-letter names.
func (p *Payload) StreamRecord(label string, record *StreamRecord) {
	p.add(streamRecordTag, string(value.NewItem(
		value.Attribute{Name: "a", Value: value.Int(record.At)},
		value.Attribute{Name: "e", Value: value.Int(int64(slices.Index(storedEvents, record.Event)))},
		value.Attribute{Name: "k", Value: value.Binary([]byte(record.Keys))},
		value.Attribute{Name: "l", Value: value.String(label)},
		value.Attribute{Name: "n", Value: value.Binary([]byte(record.New))},
		value.Attribute{Name: "o", Value: value.Binary([]byte(record.Old))},
		value.Attribute{Name: "t", Value: value.Bool(record.ByTTL)},
	)))
}

func decodeStream(data []byte, h Handler) error {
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
	h.Stream(info)
	return nil
}

func decodeStreamRecord(stored value.Item, h Handler) error {
	image := func(name string) value.Item { return value.Item(stored.Get(name).Text()) }
	record := StreamRecord{Keys: image("k"), Old: image("o"), New: image("n"), ByTTL: stored.Get("t").Bool()}
	at, atErr := strconv.ParseInt(stored.Get("a").Text(), 10, 64)
	event, eventErr := strconv.Atoi(stored.Get("e").Text())
	err := cmp.Or(atErr, eventErr, record.Keys.Validate(), record.Old.Validate(), record.New.Validate())
	if err != nil || event < 0 || event >= len(storedEvents) {
		return diag.New(diag.Corrupt, "a stream's record is malformed")
	}
	record.At, record.Event = at, storedEvents[event]
	return h.StreamRecord(stored.Get("l").Text(), record)
}
