package advisor

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// need is a query that wants an index.
type need struct {
	*query        // without USING
	asRun  *query // as it was written
	before reading
	keys   []schema.Key // those that might serve it
	least  int          // the fewest items that any of them reads
	// misread says why one of its tests can never be true, or is empty.
	misread string
	// tooDear says which index would serve it at a loss, or is empty.
	tooDear string
}

func (n *need) code() Code {
	if n.asRun.now.Method == access.Scan {
		return Scan
	}
	return WastefulRead
}

// mostKeyAttributes bounds the attributes of each kind that keys are made from.
const mostKeyAttributes = 4

// keysFor returns the keys worth trying for a query, the plainest first.
func (r *review) keysFor(rt route) (keys []schema.Key) {
	equalities, ranges := rt.keyable()
	ordered := rt.orderedBy()
	if ordered.Kind == value.KindMissing {
		ordered.Kind = r.kindOf(ordered.Name)
	}
	if ordered.Kind.Ordered() && !slices.Contains(equalities, ordered) && !slices.Contains(ranges, ordered) {
		ranges = slices.Insert(ranges, 0, ordered)
	}
	bound := rt.boundPartition()
	equalities = slices.DeleteFunc(equalities, func(a schema.Attribute) bool { return slices.Contains(bound, a) })
	equalities = equalities[:min(len(equalities), mostKeyAttributes)]
	ranges = ranges[:min(len(ranges), mostKeyAttributes)]
	if bound != nil {
		// Without it, one tenant's statement would read through every other tenant's items.
		return keysUnder(bound, equalities, ranges)
	}
	for i, partition := range equalities {
		if !rt.pattern.Consistent || partition == rt.Table.Key.Attributes[0] {
			others := slices.Delete(slices.Clone(equalities), i, i+1)
			keys = append(keys, keysUnder([]schema.Attribute{partition}, others, ranges)...)
		}
	}
	return keys
}

// keysUnder returns keys with one partition key, and sort keys made of the other attributes.
func keysUnder(partition, equalities, ranges []schema.Attribute) (keys []schema.Key) {
	add := func(sort ...schema.Attribute) {
		keys = append(keys, schema.Key{Attributes: slices.Concat(partition, sort), Partitions: len(partition)})
	}
	add()
	for _, sort := range slices.Concat(equalities, ranges) {
		add(sort)
	}
	if len(equalities) > 1 {
		add(equalities...)
	}
	for i := 0; len(equalities) > 0 && i < len(ranges); i++ {
		add(append(slices.Clone(equalities), ranges[i])...)
	}
	return keys
}

// boundPartition returns the partition key that the route looks up, or nil for a scan.
func (rt route) boundPartition() []schema.Attribute {
	if rt.Method == access.Scan {
		return nil
	}
	return rt.Table.KeyOf(rt.Index).Partition()
}

func (rt route) keyable() (equalities, ranges []schema.Attribute) {
	return access.Keyable(rt.Where, rt.args.KindOf)
}

// orderedBy returns the first attribute of ORDER BY, with its declared type if it has one.
func (rt route) orderedBy() schema.Attribute {
	if len(rt.pattern.Order) == 0 || len(rt.pattern.Order[0].Path.Steps) > 0 {
		return schema.Attribute{}
	}
	name := rt.pattern.Order[0].Path.Attribute
	return schema.Attribute{Name: name, Kind: schema.KindOf(rt.Table.TypedAttributes(), name)}
}

// candidate is an index that might be proposed, and what it would do for each need.
type candidate struct {
	index   schema.Index
	crowded bool
	helps   []help
}

type help struct {
	*need
	after  reading
	sorted bool
	loose  int // how many tests are left after the lookup
}

// with returns the table as the fixes so far leave it, and with the index. It is nil if that is not allowed.
func (r *review) with(index schema.Index) *schema.Table {
	index.Name = r.fixed.FreeIndexName(index.Key)
	table, err := r.fixed.WithIndex(index)
	if err != nil {
		return nil
	}
	table.SetStateOf(index.Name, r.model(table).Table.StateOf(&index))
	return table
}

// try finds the needs that would take an index.
func (r *review) try(index schema.Index, needs []*need) *candidate {
	c := &candidate{index: index}
	key := index.Key
	c.crowded = r.crowdingOf(key).isCrowded()
	table := r.with(c.index)
	for _, n := range needs {
		if table == nil || n.now.pattern.Consistent != index.Local ||
			!slices.ContainsFunc(
				n.keys,
				func(k schema.Key) bool { return slices.Equal(k.Partition(), key.Partition()) },
			) {
			continue
		}
		rt, ok := r.route(n.query, table)
		if !ok || rt.Index == nil || r.fixed.Index(rt.Index.Name) != nil {
			continue
		}
		h := help{need: n, after: rt.reading, sorted: rt.Sorted, loose: len(rt.Filter.Split(expr.And))}
		if n.asRun.now.Method == access.Scan || 2*h.after.read <= n.before.read {
			c.helps = append(c.helps, h)
			n.least = min(n.least, h.after.read)
		}
	}
	return c
}

// compare puts the better candidate first: the one that serves more queries; then the one that gives
// more of them their order; then a key that spreads the items; then a key of one or two attributes,
// which every tool knows; then the one that leaves less to read and do.
func (c *candidate) compare(other *candidate) int { return slices.Compare(c.rank(), other.rank()) }

func (c *candidate) rank() []int {
	var unsorted, crowded, read, loose int
	for _, h := range c.helps {
		read += h.runs() * h.after.read
		loose += h.loose
		if !h.sorted {
			unsorted++
		}
	}
	if c.crowded {
		crowded = 1
	}
	length := len(c.index.Key.Attributes)
	return []int{-len(c.helps), unsorted, crowded, max(length, 2), read, loose, length}
}

// narrowest returns the smallest projection that holds these attributes; a nil list stands for all.
func narrowest(table *schema.Table, index *schema.Index, wanted [][]string) schema.Projection {
	include := slices.Clone(index.Projection.Include)
	for _, attributes := range wanted {
		if attributes == nil {
			return schema.Projection{All: true}
		}
		include = append(include, attributes...)
	}
	slices.Sort(include)
	include = slices.DeleteFunc(
		slices.Compact(include),
		func(name string) bool { return table.Key.Has(name) || index.Key.Has(name) },
	)
	room := min(schema.IncludeQuota, schema.ProjectedQuota-table.Without(index.Name).ProjectedCount())
	if len(include) > room {
		return schema.Projection{All: true}
	}
	return schema.Projection{Include: include}
}

func byFrequency(a, b *need) int {
	return cmp.Or(cmp.Compare(b.rate(), a.rate()), cmp.Compare(b.runs(), a.runs()))
}
