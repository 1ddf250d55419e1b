package advisor

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
)

// need is a query that wants an index.
type need struct {
	*query        // without USING
	asRun  *query // as it was written
	before reading
	keys   []schema.Key // those that might serve it
	least  int          // the fewest items that any of them reads
	// misread says how it compares an attribute with a type that no item gives it, or is empty.
	misread string
}

// mostKeyAttributes bounds the attributes of each kind that keys are made from.
const mostKeyAttributes = 4

// keysFor returns the keys worth trying for a query, the plainest first.
func keysFor(rt route) (keys []schema.Key) {
	equalities, ranges := rt.keyable()
	if ordered := rt.orderedBy(); ordered.Kind.Ordered() && !slices.Contains(equalities, ordered) && !slices.Contains(ranges, ordered) {
		ranges = slices.Insert(ranges, 0, ordered)
	}
	equalities = equalities[:min(len(equalities), mostKeyAttributes)]
	ranges = ranges[:min(len(ranges), mostKeyAttributes)]
	add := func(attributes ...schema.Attribute) {
		keys = append(keys, schema.Key{Attributes: attributes, Partitions: 1})
	}
	for i, partition := range equalities {
		if rt.pattern.Consistent && partition != rt.Table.Key.Attributes[0] {
			continue
		}
		others := slices.Delete(slices.Clone(equalities), i, i+1)
		add(partition)
		for _, sort := range slices.Concat(others, ranges) {
			add(partition, sort)
		}
		all := slices.Insert(others, 0, partition)
		if len(all) > 2 {
			add(all...)
		}
		for j := 0; len(all) > 1 && j < len(ranges); j++ {
			add(append(slices.Clone(all), ranges[j])...)
		}
	}
	return keys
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
	index schema.Index
	helps []help
}

type help struct {
	*need
	after reading
	loose int // how much is left to do after the lookup: tests, and a sort
}

// with returns the table as the fixes so far leave it, and with the index. It is nil if that is not allowed.
func (r *review) with(index schema.Index) *schema.Table {
	index.Name = r.fixed.FreeIndexName(index.Key)
	table, err := r.fixed.WithIndex(index)
	if err != nil {
		return nil
	}
	return table
}

// try finds the needs that would take an index.
func (r *review) try(index schema.Index, needs []*need) *candidate {
	c := &candidate{index: index}
	key := index.Key
	held := r.sample.census(r.table, &c.index)
	c.index.Mistyped = held.mistyped > 0
	c.index.Missized = held.missized > 0
	table := r.with(c.index)
	for _, n := range needs {
		if table == nil || n.now.pattern.Consistent != index.Local || !slices.ContainsFunc(n.keys, func(k schema.Key) bool { return k.Attributes[0] == key.Attributes[0] }) {
			continue
		}
		rt, ok := n.on(table)
		if !ok || rt.Index == nil || r.fixed.Index(rt.Index.Name) != nil {
			continue
		}
		h := help{need: n, after: r.sample.price(rt), loose: len(rt.Filter.Split(expr.And))}
		if !rt.Sorted {
			h.loose++
		}
		if n.asRun.now.Method == access.Scan || 2*h.after.read <= n.before.read {
			c.helps = append(c.helps, h)
			n.least = min(n.least, h.after.read)
		}
	}
	return c
}

// compare puts the better candidate first: the one that serves more queries; then a key
// of one or two attributes, which every tool knows; then the one that leaves less to read and do.
func (c *candidate) compare(other *candidate) int {
	rank := func(c *candidate) []int {
		read := 0
		loose := 0
		length := len(c.index.Key.Attributes)
		for _, h := range c.helps {
			read += h.Runs * h.after.read
			loose += h.loose
		}
		return []int{-len(c.helps), max(length, 2), read, loose, length}
	}
	return slices.Compare(rank(c), rank(other))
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
	include = slices.DeleteFunc(slices.Compact(include), func(name string) bool { return table.Key.Has(name) || index.Key.Has(name) })
	room := min(schema.IncludeQuota, schema.ProjectedQuota-table.Without(index.Name).ProjectedCount())
	if len(include) > room {
		return schema.Projection{All: true}
	}
	return schema.Projection{Include: include}
}

func byRuns(a, b *need) int { return cmp.Compare(b.Runs, a.Runs) }
