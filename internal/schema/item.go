package schema

import (
	"slices"

	"github.com/keyql/keyql/internal/fault"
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

// PartitionOf returns the item that has just the partition key.
func (k Key) PartitionOf(item value.Item) value.Item { return item.Pick(Names(k.Partition())) }

// FitOf judges an item.
func (k Key) FitOf(item value.Item) Fit { return k.Fit(k.Values(nil, item)) }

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
	const short = maxSortSize/maxKeyAttributes - 2 // a number counts for at most two bytes more than its text
	if !slices.ContainsFunc(values, func(v value.Value) bool { return v.Text() == "" || len(v.Text()) > short }) {
		return -1
	}
	room := maxPartitionSize
	for i, v := range values {
		if i == k.Partitions {
			room = maxSortSize
		}
		size := v.Size()
		room -= size
		if room < 0 || size == 0 && !v.Missing() {
			return i
		}
	}
	return -1
}

// CheckSizes refuses leading key values that are empty or too long, with the
// position of the one at fault. The key is that of the index, or of the table if ix is nil.
func (d *Definition) CheckSizes(ix *Index, values []value.Value) (int, error) {
	key := d.KeyOf(ix)
	i := key.missized(values)
	if i < 0 {
		return 0, nil
	}
	cause := fault.Cause{
		Owner: d.Owner(ix), Attribute: key.Attributes[i].Name, Got: values[i].Kind(), Actual: int64(values[i].Size()),
	}
	switch {
	case cause.Actual == 0:
		cause.Reason = fault.KeyEmpty
	case i < key.Partitions:
		cause.Reason, cause.Limit = fault.PartitionKeySize, maxPartitionSize
	default:
		cause.Reason, cause.Limit = fault.SortKeySize, maxSortSize
	}
	return i, cause.Err()
}

// Owner names the index, or the table if ix is nil.
func (d *Definition) Owner(ix *Index) fault.Owner {
	if ix == nil {
		return fault.Owner{Table: d.Name}
	}
	return fault.Owner{Table: d.Name, Index: ix.Name, Local: ix.Local}
}

// CheckKey refuses an item whose table key is incomplete, mistyped, empty or too long.
func (d *Definition) CheckKey(item value.Item) error { return d.checkKey(nil, "", item) }

// CheckItem refuses an item that the table cannot store. For an update, before is
// the item as it was: index keys that did not change are not checked again.
func (d *Definition) CheckItem(before, item value.Item) error {
	if err := item.Validate(); err != nil {
		return err
	}
	if err := d.CheckKey(item); err != nil {
		return err
	}
	var culprit *Index // of several, DynamoDB names the first by name
	var keyErr error
	for i := range d.Indexes {
		ix := &d.Indexes[i]
		if err := d.checkKey(ix, before, item); err != nil && (culprit == nil || ix.Name < culprit.Name) {
			culprit, keyErr = ix, err
		}
	}
	if keyErr != nil {
		return keyErr
	}
	return d.checkSize(item)
}

func (d *Definition) checkKey(ix *Index, before, item value.Item) error {
	key := d.KeyOf(ix)
	values := key.Values(make([]value.Value, 0, 2*maxKeyAttributes), item)
	changed := false
	for i, a := range key.Attributes {
		switch v := values[i]; {
		case v.Missing() && ix == nil:
			return fault.Cause{Reason: fault.KeyMissing, Owner: d.Owner(nil), Attribute: a.Name}.Err()
		case v.Missing():
		case v == before.Get(a.Name):
			// A bad value that was there before the index is tolerated, as long as it is not changed.
			if v.Size() == 0 || v.Kind() != a.Kind {
				values[i] = value.Value{}
			}
		case v.Kind() != a.Kind:
			return fault.Cause{
				Reason: fault.KeyType, Owner: d.Owner(ix), Attribute: a.Name, Want: a.Kind, Got: v.Kind(), Value: v,
			}.Err()
		default:
			changed = true
		}
	}
	if !changed {
		return nil
	}
	_, err := d.CheckSizes(ix, values)
	return err
}

func (d *Definition) checkSize(item value.Item) error {
	size := 0
	for name, v := range item.All() {
		if name == "" || len(name) > maxNameSize {
			return fault.Cause{Reason: fault.AttributeNameLength, Limit: maxNameSize, Actual: int64(len(name))}.Err()
		}
		size += len(name) + v.Size()
	}
	if size > MaxItemSize {
		return fault.Cause{Reason: fault.ItemSize, Limit: MaxItemSize, Actual: int64(size)}.Err()
	}
	if 2*size <= MaxItemSize { // no entry is larger than its item
		return nil
	}
	for _, ix := range d.LocalIndexes() {
		if entry := d.EntrySize(&ix, item, size); size+entry > MaxItemSize && ix.Key.FitOf(item) == Fits {
			return fault.Cause{
				Reason: fault.ItemAndEntrySize, Owner: d.Owner(&ix), Limit: MaxItemSize, Actual: int64(size),
				Value: value.Int(int64(entry)),
			}.Err()
		}
	}
	return nil
}

// CheckChangeable refuses an update of one of the table's keys.
func (d *Definition) CheckChangeable(attribute string) error {
	if d.Key.Has(attribute) {
		return fault.Cause{Reason: fault.KeyUpdate, Owner: d.Owner(nil), Attribute: attribute}.Err()
	}
	return nil
}

// CheckPosition refuses a key to go on after that is not exactly that of the table and of the index, which may be nil.
func (d *Definition) CheckPosition(ix *Index, position value.Item) error {
	fits := func(key Key) bool { return key.FitOf(position) == Fits }
	if fits(d.Key) && fits(d.KeyOf(ix)) && d.Position(ix, position) == position {
		return nil
	}
	return fault.Cause{Reason: fault.StartKeyShape, Owner: d.Owner(ix), Value: position}.Err()
}
