package workload

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Bounds on what the uses of a Workload keep.
const (
	maxUses         = 2 * maxShapes
	maxObservations = 1000 // of one use, which tells a key's share to within about 3%
	// Past either of these sizes, a use replaces its observations and adds none.
	maxUseBytes      = 2 << 20
	maxObservedBytes = 32 << 20
	// A larger value is no key, so only its kind and size are kept.
	maxFieldBytes = 2048
	fieldOverhead = 64
)

// Use is what one pattern would say of a record's runs: a statement, a batch's writes of one kind, or a transaction.
type Use struct {
	Statements  []Statement
	Transaction bool
	// Verbatim, if set, is a statement whose values cannot be observed apart from its text.
	Verbatim string

	ID    uint32    // a checksum of its shape, and so the same in every run
	Since time.Time // of the first call
	Calls int
	// Observations are of some calls, each as likely as any other to be among them.
	Observations []Observation
}

// Statement is an action, with its table as that was at the first call.
type Statement struct {
	Action
	Definition *schema.Table
}

// Observation is the values of one call.
type Observation struct {
	At    time.Time
	Of    []Values // for each statement
	bytes int
}

// Values is what one statement was given.
type Values struct {
	Fields  []Field // the attributes of the item that it stores whole, or else its Args
	Limit   int     // the most rows wanted, or 0
	Existed bool    // whether a write found an item to change
}

// Field is a value that shares no memory with its request.
type Field struct {
	Name  string      // of an attribute
	Value value.Value // missing if it was too large to keep
	Kind  value.Kind
	Size  int
}

func fieldOf(name string, v value.Value) Field {
	field := Field{Name: strings.Clone(name), Kind: v.Kind(), Size: v.Size()}
	if field.Size <= maxFieldBytes {
		field.Value = v.Clone()
	}
	return field
}

// FieldsOfArgs returns a field for each slot.
func FieldsOfArgs(args expr.Args) []Field {
	fields := make([]Field, len(args))
	for i, v := range args {
		fields[i] = fieldOf("", v)
	}
	return fields
}

// FieldsOfItem returns a field for each attribute.
func FieldsOfItem(item value.Item) (fields []Field) {
	for name, v := range item.All() {
		fields = append(fields, fieldOf(name, v))
	}
	return slices.Clip(fields)
}

// Observer is how a Recorder asks about a call, which it does only for what it will keep.
type Observer struct {
	Now    func() time.Time
	Use    func() Use
	Values func() []Values
}

// reservoir keeps a use's observations.
type reservoir struct {
	Use
	bytes  int
	closed bool // whether it takes no more than it has
	random rand.PCG
}

// Observe counts a call of the record's use that has this key. A nil Recorder counts nothing.
func (r *Recorder) Observe(key []byte, observer Observer) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.uses[string(key)]
	if kept == nil {
		if kept = r.addUse(string(key), observer); kept == nil {
			return
		}
	}
	kept.Calls++
	place := len(kept.Observations)
	if kept.closed {
		if place = int(kept.random.Uint64() % uint64(kept.Calls)); place >= len(kept.Observations) {
			return
		}
	}
	r.keep(kept, place, Observation{At: observer.Now(), Of: observer.Values()})
}

// addUse returns nil if there is no room.
func (r *Recorder) addUse(key string, observer Observer) *reservoir {
	if len(key) > maxUseBytes/32 || r.workload.uses.Add(1) > maxUses {
		r.workload.unobserved.Store(true)
		return nil
	}
	kept := &reservoir{Use: observer.Use()}
	kept.ID, kept.Since = crc32.Update(r.id, crc32.IEEETable, []byte(key)), observer.Now()
	if len(kept.Verbatim) > maxSampleBytes {
		kept.Verbatim, kept.closed = "", true
	}
	if r.uses == nil {
		r.uses = map[string]*reservoir{}
	}
	r.uses[key], r.usesInOrder = kept, append(r.usesInOrder, kept)
	return kept
}

// keep puts an observation at a place, which may be the end.
func (r *Recorder) keep(kept *reservoir, place int, o Observation) {
	for _, values := range o.Of {
		o.bytes += fieldOverhead
		for _, field := range values.Fields {
			o.bytes += fieldOverhead + len(field.Name) + field.Value.Footprint()
		}
	}
	growth, total := o.bytes, &r.workload.observedBytes
	if place < len(kept.Observations) {
		growth -= kept.Observations[place].bytes
	}
	// Twice the bound leaves room for the uses that come late, and for replacements that are larger.
	if growth > 0 && total.Load()+int64(growth) > 2*maxObservedBytes {
		kept.closed = true
		return
	}
	kept.Observations = slices.Replace(kept.Observations, place, min(place+1, len(kept.Observations)), o)
	kept.bytes += growth
	crowded := total.Add(int64(growth)) > maxObservedBytes && len(kept.Observations) >= maxSamples
	kept.closed = kept.closed || crowded || kept.bytes > maxUseBytes || len(kept.Observations) == maxObservations
}

// Traffic is a record with its uses.
type Traffic struct {
	Record
	Uses []Use
}

// Traffic returns a copy of the records that have a sample, and reports whether any call is in none of their uses.
func (w *Workload) Traffic() (all []Traffic, partial bool) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	partial = w.unobserved.Load() || w.Partial()
	for _, recorder := range w.all {
		record, ok := recorder.snapshot()
		if !ok {
			continue
		}
		uses := recorder.copyUses()
		observed := slices.DeleteFunc(uses, func(u Use) bool { return len(u.Observations) == 0 })
		all, partial = append(all, Traffic{record, observed}), partial || len(observed) < len(uses)
	}
	return all, partial
}

func (r *Recorder) copyUses() (uses []Use) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, kept := range r.usesInOrder {
		use := kept.Use
		use.Observations = slices.Clone(use.Observations)
		uses = append(uses, use)
	}
	return uses
}
