package storage

import (
	"testing"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// Empty lists count for the most beside their encoding.
func TestAGetOfADenseItemCostsItsFullSize(t *testing.T) {
	var elements []value.Value
	for range 2100 {
		elements = append(elements, value.List())
		item := value.NewItem(value.Attribute{Name: "a", Value: value.List(elements...)})
		want := capacity.ReadUnits(item.Size(), capacity.Strong)
		if got := unitsToGet(item, capacity.Strong); got != want {
			t.Fatalf("an item of %d bytes costs %v, want %v", item.Size(), got, want)
		}
	}
}
