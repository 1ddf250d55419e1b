package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/value"
)

// Encode returns a reply as JSON. One that encodes itself is trusted: encoding/json would read all its items again.
func Encode(reply any) ([]byte, error) {
	if encoder, ok := reply.(json.Marshaler); ok {
		return encoder.MarshalJSON()
	}
	return json.Marshal(reply)
}

// Reply is a JSON object in the making, for the replies that are sent most often. The zero Reply has no members.
type Reply struct {
	encoded []byte
	err     error
}

func (r *Reply) begin(name string, room int) []byte {
	const roomForName = 64
	separator := byte(',')
	if r.encoded == nil {
		separator = '{'
	}
	encoded := append(slices.Grow(r.encoded, room+roomForName), separator)
	return append(jsontext.AppendString(encoded, name), ':')
}

// AddItem adds a member.
func (r *Reply) AddItem(name string, item value.Item) {
	r.encoded = value.AppendTypedJSON(r.begin(name, roomFor(item)), item)
}

// AddItems adds a member.
func (r *Reply) AddItems(name string, items []value.Item) {
	r.encoded = appendItems(r.begin(name, roomFor(items...)), items)
}

// AddInt adds a member.
func (r *Reply) AddInt(name string, n int) {
	r.encoded = strconv.AppendInt(r.begin(name, 0), int64(n), 10)
}

// Add adds a member as encoding/json writes it.
func (r *Reply) Add(name string, member any) {
	encoded, err := json.Marshal(member)
	r.encoded, r.err = append(r.begin(name, len(encoded)), encoded...), cmp.Or(r.err, err)
}

// MarshalJSON implements json.Marshaler.
func (r *Reply) MarshalJSON() ([]byte, error) {
	if r.encoded == nil {
		return []byte("{}"), nil
	}
	return append(r.encoded, '}'), r.err
}

// roomFor guesses the length of items as DynamoDB JSON.
func roomFor(items ...value.Item) (bytes int) {
	for _, item := range items {
		bytes += 2 * len(item)
	}
	return bytes
}

func appendItems(dst []byte, items []value.Item) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = value.AppendTypedJSON(dst, item)
	}
	return append(dst, ']')
}

// Empty is the reply of an operation that has nothing to say.
type Empty struct{}

// Item is an item that encodes as DynamoDB JSON.
type Item value.Item

// MarshalJSON implements json.Marshaler.
func (it Item) MarshalJSON() ([]byte, error) {
	return value.AppendTypedJSON(make([]byte, 0, roomFor(value.Item(it))), value.Item(it)), nil
}

// Items is a list of items that encodes as DynamoDB JSON, and as [] if it is empty.
type Items []value.Item

// MarshalJSON implements json.Marshaler.
func (items Items) MarshalJSON() ([]byte, error) {
	return appendItems(make([]byte, 0, roomFor(items...)), items), nil
}

// Seconds is a time as the protocol writes it.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
