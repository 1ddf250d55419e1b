package schema

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Promise is something that a design says of all its items, and that DynamoDB does not enforce. One field is set.
type Promise struct {
	NotNull      string // an attribute that every item has, and not as NULL
	KeysTogether string // an index whose partition key no item has without the rest of its key
}

func (p Promise) String() string {
	if p.KeysTogether != "" {
		return "KEYS TOGETHER of index " + quote.Name(p.KeysTogether)
	}
	return quote.Name(p.NotNull) + " NOT NULL"
}

// Promises lists the table's promises, broken or not.
func (d *Definition) Promises() (promises []Promise) {
	for _, name := range d.NotNull {
		promises = append(promises, Promise{NotNull: name})
	}
	for i := range d.Indexes {
		if ix := &d.Indexes[i]; ix.KeysTogether {
			promises = append(promises, Promise{KeysTogether: ix.Name})
		}
	}
	return promises
}

// PromisesFor lists the promises that an index may rest on or, if that is nil, those about attributes.
func (d *Definition) PromisesFor(ix *Index) []Promise {
	return slices.DeleteFunc(d.Promises(), func(p Promise) bool {
		if ix == nil {
			return p.KeysTogether != ""
		}
		return p.KeysTogether != ix.Name && !ix.Key.Has(p.NotNull)
	})
}

// WithPromise returns the table with a promise made. That of a key of the table is no change, as it always holds.
func (t *Table) WithPromise(p Promise) (*Table, error) {
	changed := *t
	if p.KeysTogether != "" {
		changed.Indexes = slices.Clone(t.Indexes)
		ix, err := changed.FindIndex(p.KeysTogether)
		if err != nil {
			return nil, err
		}
		ix.KeysTogether = true
		return &changed, nil
	}
	if !t.Key.Has(p.NotNull) && !slices.Contains(t.NotNull, p.NotNull) {
		changed.NotNull = append(slices.Clone(t.NotNull), p.NotNull)
	}
	return &changed, checkName("a NOT NULL attribute", p.NotNull)
}

// WithoutPromise returns the table with a promise taken back, if it was made.
func (t *Table) WithoutPromise(p Promise) *Table {
	changed := *t
	changed.NotNull = slices.DeleteFunc(slices.Clone(t.NotNull), func(name string) bool { return name == p.NotNull })
	changed.forget(p)
	changed.Indexes = slices.Clone(t.Indexes)
	if ix := changed.Index(p.KeysTogether); ix != nil {
		ix.KeysTogether = false
	}
	return &changed
}

// Trusting returns the table with one of its promises taken on trust, whatever was known of it.
func (t *Table) Trusting(p Promise) *Table {
	changed := *t
	if slices.Contains(t.Promises(), p) {
		changed.forget(p)
		changed.Trusted = append(changed.Trusted, p)
	}
	return &changed
}

// Doubting returns the table with one of its promises untested, whatever was known of it.
func (t *Table) Doubting(p Promise) *Table {
	changed := *t
	if slices.Contains(t.Promises(), p) {
		changed.forget(p)
		changed.Untested = append(changed.Untested, p)
	}
	return &changed
}

// Tested returns the table with the outcome of a test of one of its promises.
func (t *Table) Tested(p Promise, broken bool) *Table {
	changed := *t
	changed.Untested, changed.Broken = without(t.Untested, p), without(t.Broken, p)
	if broken {
		changed.Broken = append(changed.Broken, p)
	}
	return &changed
}

func (t *Table) forget(p Promise) {
	t.Broken, t.Untested, t.Trusted = without(t.Broken, p), without(t.Untested, p), without(t.Trusted, p)
}

// without returns a new list, which is nil if it is empty, so that equal definitions compare equal.
func without(promises []Promise, p Promise) (rest []Promise) {
	for _, other := range promises {
		if other != p {
			rest = append(rest, other)
		}
	}
	return rest
}

// relySQL returns what follows a promise in a statement. The embedded store tests every promise, so it keeps no RELY.
func (t *Table) relySQL(p Promise) string {
	if t.Live && slices.Contains(t.Trusted, p) {
		return " RELY"
	}
	return ""
}

// PromiseSQL returns the statement that makes a promise, without a semicolon.
func (t *Table) PromiseSQL(p Promise) string { return t.alterPromiseSQL("SET", p) + t.relySQL(p) }

func (d *Definition) alterPromiseSQL(verb string, p Promise) string {
	if p.KeysTogether != "" {
		return "ALTER INDEX " + quote.Name(p.KeysTogether) + " ON " + quote.Name(d.Name) + " " + verb + " KEYS TOGETHER"
	}
	return "ALTER TABLE " + quote.Name(d.Name) + " ALTER " + quote.Name(p.NotNull) + " " + verb + " NOT NULL"
}

// Promised returns the attributes that one of the table's promises is about.
func (d *Definition) Promised(p Promise) []string {
	if p.KeysTogether != "" {
		return Names(d.Index(p.KeysTogether).Key.Attributes)
	}
	return []string{p.NotNull}
}

// Breaks reports whether an item contradicts one of the table's promises. No item, as after a deletion, does not.
func (d *Definition) Breaks(item value.Item, p Promise) bool {
	return item != "" && d.lacking(item, p) != ""
}

// lacking returns the attribute that the promise requires and the item lacks, or "".
func (d *Definition) lacking(item value.Item, p Promise) string {
	if p.KeysTogether == "" {
		if v := item.Get(p.NotNull); v.Missing() || v.Kind() == value.KindNull {
			return p.NotNull
		}
		return ""
	}
	key := d.Index(p.KeysTogether).Key
	absent := slices.IndexFunc(key.Attributes, func(a Attribute) bool { return item.Get(a.Name).Missing() })
	if absent < key.Partitions {
		return ""
	}
	return key.Attributes[absent].Name
}

// describeViolation says how an item breaks a promise, as in: has no kind.
func (d *Definition) describeViolation(item value.Item, p Promise) string {
	name := d.lacking(item, p)
	switch {
	case p.KeysTogether != "":
		return "has " + quote.Names(Names(d.Index(p.KeysTogether).Key.Partition())) + " without " + quote.Name(name)
	case item.Get(name).Missing():
		return "has no " + quote.Name(name)
	}
	return "has NULL for " + quote.Name(name)
}

// CheckPromises refuses an item that breaks a promise. For an update, before is the item as it was.
// A promise that it already broke is not enforced, so that the item can be repaired one attribute at a time.
func (d *Definition) CheckPromises(before, item value.Item) error {
	for _, p := range d.Promises() {
		if d.Breaks(item, p) && !d.Breaks(before, p) {
			return diag.New(diag.Constraint, "%s promises %s, but the item %s",
				d.Owner(nil), p, d.describeViolation(item, p)).
				WithHint("give it a value for %s, or take the promise back:\n%s;",
					quote.Name(d.lacking(item, p)), d.alterPromiseSQL("DROP", p))
		}
	}
	return nil
}

// CheckItemAndPromises is CheckItem for SQL. A promise comes before the type of
// an index's key, whose hint would be to leave out an attribute that is NOT NULL.
func (d *Definition) CheckItemAndPromises(before, item value.Item) error {
	err := d.CheckItem(before, item)
	if err != nil && !fault.Is(err, fault.KeyType) {
		return err
	}
	return cmp.Or(d.CheckPromises(before, item), err)
}

// Contradicted is the error for making a promise that count items break, example among them.
func (d *Definition) Contradicted(p Promise, count int, example value.Item) error {
	lacking := quote.Name(d.lacking(example, p))
	condition := lacking + " IS NULL"
	if p.KeysTogether != "" {
		for _, a := range d.Index(p.KeysTogether).Key.Partition() {
			condition += " AND attribute_exists(" + quote.Name(a.Name) + ")"
		}
	}
	return diag.New(diag.Constraint, "%s is false of %s of %s: %.200s %s",
		p, quote.Count(count, "item"), d.Owner(nil), d.Key.Of(example), d.describeViolation(example, p)).
		WithHint("first mend the items that lack %s:\nSELECT * FROM %s WHERE %s ALLOW SCAN;",
			lacking, quote.Name(d.Name), condition)
}
