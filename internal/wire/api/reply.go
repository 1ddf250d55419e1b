package api

import (
	"time"

	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/value"
)

// Empty is the reply of an operation that has nothing to say.
type Empty struct{}

// Item is an item that encodes as DynamoDB JSON.
type Item value.Item

// MarshalJSON implements json.Marshaler.
func (it Item) MarshalJSON() ([]byte, error) {
	return itemjson.AppendTypedItem(make([]byte, 0, 2*len(it)+16), value.Item(it)), nil
}

// Items is a list of items that encodes as DynamoDB JSON, and as [] if it is empty.
type Items []value.Item

// MarshalJSON implements json.Marshaler.
func (items Items) MarshalJSON() ([]byte, error) {
	encoded := []byte{'['}
	for i, item := range items {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = itemjson.AppendTypedItem(encoded, item)
	}
	return append(encoded, ']'), nil
}

// Seconds is a time as the protocol writes it.
func Seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
