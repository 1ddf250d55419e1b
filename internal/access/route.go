package access

import (
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
)

// Method is how items are reached.
type Method string

// The methods, as EXPLAIN names them.
const (
	Get   Method = "get"
	Query Method = "query"
	Scan  Method = "scan"
	Put   Method = "put"
)

// Route is how a pattern's items are found in one definition of its table.
type Route struct {
	Method     Method
	Table      *schema.Table
	Index      *schema.Index // nil for the table
	Consistent bool
	Fetch      bool     // whether whole items are fetched for the index's entries
	Attributes []string // the top-level attributes needed, sorted, or nil for all

	Where        *expr.Condition // the whole condition
	KeyCondition *expr.Condition // the part of it that picks the keys to read
	Filter       *expr.Condition // what remains to be tested on the items read

	Sorted  bool // whether reading already gives the pattern's order
	Reverse bool // whether it does so by reading backwards

	Rejected []Rejection
	Nearest  *NearMiss // the best index that would have spared a scan, if any
	Doubted  bool      // whether a better index lost only because nobody has checked it

	shared   keyTests // what every item must pass
	branches []branch // an item must also pass one of these
}

// keyTests lists, for each attribute of a key, tests that compare it with literals.
type keyTests [][]*expr.Condition

// branch is one alternative of a key condition.
type branch struct {
	tests keyTests
	depth int // how many leading attributes of the key it binds, with the shared tests
}

// Rejection says why an index, or the table if Index is empty, was not used.
type Rejection struct{ Index, Reason string }

// NearMiss is an index whose key serves a pattern, but which could change its answer.
type NearMiss struct {
	Index    *schema.Index
	Obstacle string
	Sparse   bool // whether the obstacle is that it may lack matching items
}

// IndexName returns the name of the index used, or "".
func (r *Route) IndexName() string { return schema.NameOf(r.Index) }

// Consistency returns how fresh the route's reads are.
func (r *Route) Consistency() capacity.Consistency { return capacity.StrongIf(r.Consistent) }

// FetchesByKey reports whether each item takes a get of its own, as DynamoDB fetches only for a local index.
func (r *Route) FetchesByKey() bool { return r.Fetch && !r.Index.Local }

// EntryFilter returns the part of the filter that is tested before any item is fetched by its key.
func (r *Route) EntryFilter() *expr.Condition {
	if !r.FetchesByKey() {
		return r.Filter
	}
	unprojected := func(name string) bool { return !r.Table.Projects(r.Index, name) }
	tests := slices.DeleteFunc(slices.Clone(r.Filter.Split(expr.And)), func(test *expr.Condition) bool {
		return slices.ContainsFunc(test.Attributes(), unprojected)
	})
	return expr.Join(expr.And, tests)
}

// readsInOrder reports whether the lookups, read in key order or all backwards, give an order:
// its terms follow the key, but for attributes that have one value anyway.
func (r *Route) readsInOrder(order []Ordering) (sorted, reverse bool) {
	if r.Method == Scan {
		return len(order) == 0, false
	}
	return r.followsKey(order, r.fixes)
}

// Merges reports whether the route reads several partitions that each give an order, though together they do not.
// A limit then ends the read of each.
func (r *Route) Merges(order []Ordering) (merges, reverse bool) {
	key := r.Table.KeyOf(r.Index)
	inPartition := func(o Ordering) bool { return key.Position(o.Path.Attribute) < key.Partitions }
	if r.Method != Query || r.Sorted || slices.ContainsFunc(order, inPartition) {
		return false, false
	}
	return r.followsKey(order, func(position int) bool { return position < key.Partitions || r.fixes(position) })
}

func (r *Route) followsKey(order []Ordering, fixed func(position int) bool) (sorted, reverse bool) {
	key := r.Table.KeyOf(r.Index)
	next, directed := 0, false
	for _, ordering := range order {
		position := key.Position(ordering.Path.Attribute)
		if position < 0 || len(ordering.Path.Steps) > 0 {
			return false, false
		}
		if fixed(position) {
			continue
		}
		for next < position && fixed(next) {
			next++
		}
		if next != position || directed && ordering.Descending != reverse {
			return false, false
		}
		next++
		directed, reverse = true, ordering.Descending
	}
	return true, reverse
}

// fixes reports whether every item read has one and the same value for the key's attribute.
func (r *Route) fixes(position int) bool {
	hasOneValue := func(c *expr.Condition) bool { return c.IsEquality() && len(c.Operands) == 2 }
	return r.shared != nil && slices.ContainsFunc(r.shared[position], hasOneValue)
}

// Clusters reports whether the items that agree in some top-level attributes are read one after another.
func (r *Route) Clusters(attributes []string) bool {
	key := r.Table.KeyOf(r.Index)
	leading := 0
	for leading < len(key.Attributes) &&
		(r.fixes(leading) || slices.Contains(attributes, key.Attributes[leading].Name)) {
		leading++
	}
	// DynamoDB scans partitions in no order, so only whole partition keys keep items together.
	return leading >= key.Partitions && !slices.ContainsFunc(attributes, func(name string) bool {
		position := key.Position(name)
		return position < 0 || position >= leading && !r.fixes(position)
	})
}

// SortsBy reports whether the route is a query that gives its items in the order of an attribute.
func (r *Route) SortsBy(attribute string) bool {
	sorted, _ := r.readsInOrder([]Ordering{{Path: expr.Path{Attribute: attribute}}})
	return sorted && r.Method == Query
}
