package schema

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// DynamoDB's limits on items, in bytes.
const (
	MaxItemSize      = 400 << 10
	maxPartitionSize = 2048
	maxSortSize      = 1024
	maxNameSize      = 65535
)

// Fit is how an item stands to a key.
type Fit uint8

// The fits, from best to worst. An index holds only the items that fit its key.
const (
	Fits     Fit = iota
	Missized     // it has every attribute, but one is empty or too long
	Mistyped     // it has every attribute, but one is of the wrong type
	Lacking      // it lacks an attribute
)

// Values appends the item's values of the key's attributes to dst.
func (k Key) Values(dst []value.Value, item value.Item) []value.Value {
	for _, a := range k.Attributes {
		dst = append(dst, item.Get(a.Name))
	}
	return dst
}

// Item undoes Values: it returns the item that has just the key.
func (k Key) Item(values []value.Value) value.Item {
	attributes := make([]value.Attribute, 0, 2)
	for i, a := range k.Attributes {
		attributes = append(attributes, value.Attribute{Name: a.Name, Value: values[i]})
	}
	return value.NewItem(attributes...)
}

// Fit judges the values that Values gave.
func (k Key) Fit(values []value.Value) Fit {
	fit := Fits
	for i, v := range values {
		if v.Missing() {
			return Lacking
		}
		if v.Kind() != k.Attributes[i].Kind {
			fit = Mistyped
		}
	}
	if fit == Fits && k.missized(values) >= 0 {
		return Missized
	}
	return fit
}

// missized returns the position of the first value that is empty or that takes
// the partition or sort values together past their limit, or -1.
func (k Key) missized(values []value.Value) int {
	room := maxPartitionSize
	for i, v := range values {
		if i == k.Partitions {
			room = maxSortSize
		}
		size := v.Size()
		if room -= size; room < 0 || size == 0 && !v.Missing() {
			return i
		}
	}
	return -1
}

// CheckSizes refuses leading key values that are empty or too long, with the
// position of the one at fault. The key is that of the index, or of the table if ix is nil.
func (t *Table) CheckSizes(ix *Index, values []value.Value) (int, error) {
	key := t.KeyOf(ix)
	i := key.missized(values)
	if i < 0 {
		return 0, nil
	}
	name, owner := quote.Name(key.Attributes[i].Name), t.Owner(ix)
	if values[i].Size() == 0 {
		return i, diag.New(diag.KeySize, "%s is a key of %s, so it cannot be empty", name, owner)
	}
	part, limit := "partition", maxPartitionSize
	if i >= key.Partitions {
		part, limit = "sort", maxSortSize
	}
	return i, diag.New(diag.KeySize, "%s has %d bytes, but the %s key of %s holds at most %d", name, values[i].Size(), part, owner, limit)
}

// Owner names the index, or the table if ix is nil, for a message.
func (t *Table) Owner(ix *Index) string {
	if ix == nil {
		return "table " + quote.Name(t.Name)
	}
	return ix.Kind() + " index " + quote.Name(ix.Name)
}

// CheckKey refuses an item whose table key is incomplete, mistyped, empty or too long.
func (t *Table) CheckKey(item value.Item) error { return t.checkKey(nil, "", item) }

// CheckItem refuses an item that the table cannot store. For an update, before is
// the item as it was: index keys that did not change are not checked again.
func (t *Table) CheckItem(before, item value.Item) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if err := t.CheckKey(item); err != nil {
		return err
	}
	var offended *Index // of several, DynamoDB names the first by name
	var offence error
	for i := range t.Indexes {
		ix := &t.Indexes[i]
		if err := t.checkKey(ix, before, item); err != nil && (offended == nil || ix.Name < offended.Name) {
			offended, offence = ix, err
		}
	}
	if offence != nil {
		return offence
	}
	return t.checkSize(item)
}

func (t *Table) checkKey(ix *Index, before, item value.Item) error {
	key := t.KeyOf(ix)
	values := key.Values(make([]value.Value, 0, 2*maxKeyAttributes), item)
	changed := false
	for i, a := range key.Attributes {
		switch v := values[i]; {
		case v.Missing() && ix == nil:
			return diag.New(diag.KeyMissing, "the item has no %s, which is a key of %s", quote.Name(a.Name), t.Owner(nil))
		case v.Missing():
		case v == before.Get(a.Name):
			if v.Size() == 0 || v.Kind() != a.Kind {
				values[i] = value.Value{}
			}
		case v.Kind() != a.Kind:
			err := diag.New(diag.KeyType, "%s is a %s key of %s, but %.40s is a %s", quote.Name(a.Name), a.Kind, t.Owner(ix), v, v.Kind())
			if v.Kind() == value.KindNull {
				err = diag.New(diag.KeyType, "%s is a %s key of %s, so it cannot be NULL", quote.Name(a.Name), a.Kind, t.Owner(ix))
			}
			if ix == nil {
				return err
			}
			return err.WithHint("give it a %s, or leave %s out to keep the item out of the index", a.Kind, quote.Name(a.Name))
		default:
			changed = true
		}
	}
	if !changed {
		return nil
	}
	_, err := t.CheckSizes(ix, values)
	return err
}

func (t *Table) checkSize(item value.Item) error {
	size := 0
	for name, v := range item.All() {
		if name == "" || len(name) > maxNameSize {
			return diag.New(diag.InvalidValue, "an attribute's name has 1 to %d bytes, not %d", maxNameSize, len(name))
		}
		size += len(name) + v.Size()
	}
	if size > MaxItemSize {
		return diag.New(diag.ItemSize, "the item has %d bytes, and the limit is %d (400 KB)", size, MaxItemSize).
			WithHint("split it into several items under one partition key")
	}
	if 2*size <= MaxItemSize {
		return nil
	}
	for _, ix := range t.LocalIndexes() {
		if entry := t.EntrySize(&ix, item, size); size+entry > MaxItemSize && ix.Key.Fit(ix.Key.Values(nil, item)) == Fits {
			return diag.New(diag.ItemSize, "the item (%d bytes) and its entry in %s (%d) share a limit of %d (400 KB)", size, t.Owner(&ix), entry, MaxItemSize).
				WithHint("a narrower projection, or a global index, would leave the item more room")
		}
	}
	return nil
}
