package backend

import (
	"iter"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// DynamoDB's limits on one request that writes.
const (
	MaxBatchWrites       = 25
	MaxTransactionWrites = 100
	MaxTransactionBytes  = 4 << 20
)

// Verb is what a Write does, if its condition holds of the item as it is stored.
type Verb uint8

// The verbs.
const (
	Put    Verb = iota // stores the item, in place of any other with its key
	Update             // changes the item, making it first if need be
	Delete             // removes the item, if there is one
	Check              // changes nothing; it is for a transaction
)

// Write is one action on one item.
type Write struct {
	Verb         Verb
	KeepPromises bool // whether it is refused if it breaks one, as in SQL; DynamoDB knows of none
	Table        *schema.Table
	Item         value.Item // for all but a Put, only its key matters
	Condition    *expr.Condition
	Update       expr.Update
	Args         expr.Args
}

// Key returns the item's key.
func (w *Write) Key() value.Item { return w.Table.Key.Of(w.Item) }

// CheckItem refuses an item or a key that the table could never take.
func (w *Write) CheckItem() error {
	switch {
	case w.Verb != Put:
		return w.Table.CheckKey(w.Item)
	case w.KeepPromises:
		return w.Table.CheckItemAndPromises("", w.Item)
	}
	return w.Table.CheckItem("", w.Item)
}

// ConditionFailed is the error for the write's condition being false.
func (w *Write) ConditionFailed() error {
	return fault.Cause{Reason: fault.ConditionFailed, Owner: w.Table.Owner(nil), Value: w.Key()}.Err()
}

// Mode is what a condition that fails does to the rest of its Batch.
type Mode uint8

// The modes. A write whose condition fails is paid for in each.
const (
	SkipFailures  Mode = iota // nothing: the other writes are made
	StopAtFailure             // it is an error, as any other failure is
	// Transaction makes the batch one DynamoDB write transaction. It has no item twice, the table's
	// share costs double, and if a write fails then all are still judged, and paid for.
	Transaction
)

// Image is a form of an item that a write can return.
type Image uint8

// The images. DynamoDB returns at most one; the embedded store always gives both.
const (
	NoImage Image = iota
	OldImage
	NewImage
)

// Batch is the writes of one statement, request or transaction.
type Batch struct {
	Writes []Write
	// Targets, if set, are distinct items to each of which Writes[0] is made.
	// That takes a fifth of the memory of a Write for each.
	Targets []value.Item
	// Vary, if set, finishes the write for each target. It may be called more than once, and on any goroutine.
	Vary   func(target int, write *Write)
	Mode   Mode
	Return Image
}

// Len returns the number of writes.
func (b *Batch) Len() int {
	if b.Targets != nil {
		return len(b.Targets)
	}
	return len(b.Writes)
}

// At returns one of the writes.
func (b *Batch) At(i int) Write {
	if b.Targets == nil {
		return b.Writes[i]
	}
	write := b.Writes[0]
	write.Item = b.Targets[i]
	if b.Vary != nil {
		return b.varied(i, write)
	}
	return write
}

// varied is a separate function so that only a write that varies is put on the heap.
func (b *Batch) varied(i int, write Write) Write {
	b.Vary(i, &write)
	return write
}

// Status is what became of a write.
type Status uint8

// The statuses.
const (
	NotMade Status = iota // because of another write, or an error
	Made
	Failed  // its condition was false or, in a transaction, it broke a rule
	Unknown // a Remote gave no answer, so it may have been made
)

// Outcome is what one write did.
type Outcome struct {
	Status   Status
	Old, New value.Item // empty where there is no item; a write that failed has only Old
	Err      error      // the rule that it broke in a transaction
}

// ItemError is an error about one of many items.
type ItemError struct {
	Position int // the index of a Write in its Batch, or the Line of a Row
	Err      error
}

// AboutItem marks an error as being about one item. It returns nil if err is nil.
func AboutItem(position int, err error) error {
	if err == nil {
		return nil
	}
	return &ItemError{Position: position, Err: err}
}

func (e *ItemError) Error() string { return e.Err.Error() }

func (e *ItemError) Unwrap() error { return e.Err }

// CheckTransaction refuses writes that cannot be one transaction.
func CheckTransaction(writes []Write) error {
	if len(writes) > MaxTransactionWrites {
		return fault.Cause{Reason: fault.TransactionTooLong, Limit: MaxTransactionWrites}.Err()
	}
	type target struct {
		table string
		key   value.Item
	}
	seen := map[target]bool{}
	bytes := 0
	for _, w := range writes {
		item := target{w.Table.Name, w.Key()}
		if seen[item] {
			return fault.Cause{Reason: fault.TransactionRepeatsItem, Owner: w.Table.Owner(nil), Value: item.key}.Err()
		}
		seen[item] = true
		bytes += w.Item.Size()
		for _, arg := range w.Args {
			bytes += arg.Size()
		}
	}
	if bytes > MaxTransactionBytes {
		return fault.Cause{Reason: fault.TransactionTooLarge, Limit: MaxTransactionBytes, Actual: int64(bytes)}.Err()
	}
	return nil
}

// ItemExists is the condition that a write finds an item under its key.
func ItemExists(table *schema.Table) *expr.Condition { return expr.Has(table.Key.Attributes[0].Name) }

// Load is a stream of items for one table.
type Load struct {
	Table    *schema.Table
	Rows     iter.Seq2[Row, error]
	Replace  bool  // whether an item may overwrite another
	PassOver bool  // whether an item whose key is taken is left out, and no error
	MaxBytes int64 // the most that the embedded store may take in, or 0 for any amount

	// A Remote that stops sets these.
	Taken      int             // how many rows it had read
	Unfinished []UnfinishedRow // those of them that it may not have stored, in order
}

// UnfinishedRow is a row whose Status is NotMade or Unknown.
type UnfinishedRow struct {
	Row
	Number int // its place among the rows, from 1
	Status Status
}

// Row is an item, and its line in the file it came from.
type Row struct {
	Item value.Item
	Line int
}

// KeyTaken is the error for a row whose key is taken: by the row on an
// earlier line or, if that is 0, by an item in the table.
func (l *Load) KeyTaken(item value.Item, earlierLine int) error {
	return fault.Cause{
		Reason: fault.KeyTaken, Owner: l.Table.Owner(nil), Value: l.Table.Key.Of(item), Actual: int64(earlierLine),
	}.Err()
}
