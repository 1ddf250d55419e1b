package access

import (
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// chooser weighs the paths of one table for one pattern.
type chooser struct {
	*Pattern
	table *schema.Table
	named *schema.Index // the index that the pattern names, or nil
}

// path is the table or one of its indexes, as a way to serve a pattern.
type path struct {
	index *schema.Index // nil for the table
	match
	obstacle string // why it would change the answer, or cannot be read
	sparse   bool   // whether the obstacle is that it may lack matching items
	doubted  bool   // whether that is only because nobody has checked
}

// Choose returns the best route, which may be a scan. It refuses only what an index that the pattern names cannot do.
func Choose(table *schema.Table, pattern *Pattern) (Route, error) {
	c := chooser{Pattern: pattern, table: table}
	if err := c.findNamedIndex(); err != nil {
		return Route{}, err
	}
	paths := c.paths()
	chosen := c.choose(paths)
	if c.Scans {
		chosen.match = match{}
	}
	route := c.routeBy(chosen)
	for i := range paths {
		other := &paths[i]
		if other == chosen {
			continue
		}
		rejection := Rejection{Index: schema.NameOf(other.index), Reason: c.whyNot(other, chosen)}
		route.Rejected = append(route.Rejected, rejection)
		if other.doubted && c.beats(other, chosen) && !c.Pinned() && route.Method != Get {
			route.Doubted = true
		}
	}
	nearest := slices.MaxFunc(paths, func(a, b path) int { return a.score - b.score })
	if route.Method == Scan && nearest.score > 0 {
		route.Nearest = &NearMiss{Index: nearest.index, Obstacle: nearest.obstacle, Sparse: nearest.sparse}
	}
	return route, nil
}

// Through returns the route by one index, if that needs no scan and is sure to hold every match.
func Through(table *schema.Table, pattern *Pattern, ix *schema.Index) (Route, bool) {
	c := chooser{Pattern: pattern, table: table}
	candidate := path{index: ix, match: matchKey(ix.Key, c.Where.Split(expr.And))}
	if candidate.score == 0 {
		return Route{}, false
	}
	c.findObstacle(&candidate)
	return c.routeBy(&candidate), candidate.obstacle == ""
}

func (c *chooser) findNamedIndex() (err error) {
	if c.Index == "" {
		return nil
	}
	c.named, err = c.table.FindIndex(c.Index)
	if err != nil {
		return err
	}
	if err := c.table.CheckReadable(c.named, capacity.StrongIf(c.Consistent)); err != nil {
		return err
	}
	if lacking := c.unprojected(c.table, c.named); len(lacking) > 0 && !c.named.Local && !c.Fetch {
		return fault.Cause{Reason: fault.NotProjected, Owner: c.table.Owner(c.named), Names: lacking}.Err()
	}
	return nil
}

func (c *chooser) routeBy(chosen *path) Route {
	route := Route{Method: Scan, Table: c.table, Index: chosen.index, Where: c.Where, Filter: c.Where}
	if chosen.score > 0 {
		route.Method, route.shared, route.branches = Query, chosen.shared, chosen.branches
		route.KeyCondition, route.Filter = chosen.divide(c.table.KeyOf(chosen.index), c.Where.Split(expr.And))
	}
	if c.isGet(chosen) {
		route.Method = Get
	}
	if ix := chosen.index; ix != nil {
		route.Fetch = (c.Fetch || !c.Covered(c.table, ix)) && (!ix.Local || !ix.Projection.All)
	}
	route.Consistent = c.Consistent || c.Writes && (chosen.index == nil || chosen.index.Local)
	if !c.NeedsAll {
		// The key breaks ties in a sort, and says what to write.
		route.Attributes = sortedSet(schema.Names(c.table.Key.Attributes), c.reads())
		if c.Pages {
			route.Attributes = sortedSet(route.Attributes, schema.Names(c.table.KeyOf(chosen.index).Attributes))
		}
	}
	route.Sorted, route.Reverse = route.readsInOrder(c.Order)
	return route
}

// paths lists the table, its local indexes and its global ones, which is their order on a tie.
func (c *chooser) paths() []path {
	conjuncts := c.Where.Split(expr.And)
	paths := []path{{match: matchKey(c.table.Key, conjuncts)}}
	for i := range c.table.Indexes {
		candidate := path{index: &c.table.Indexes[i], match: matchKey(c.table.Indexes[i].Key, conjuncts)}
		if candidate.score > 0 {
			c.findObstacle(&candidate)
		}
		paths = append(paths, candidate)
	}
	return paths
}

func (c *chooser) choose(paths []path) *path {
	best := &paths[0]
	if c.Primary || c.named == nil && c.isGet(best) {
		return best
	}
	for i := range paths {
		candidate := &paths[i]
		if c.named != nil && candidate.index == c.named {
			return candidate
		}
		if candidate.obstacle == "" && c.beats(candidate, best) {
			best = candidate
		}
	}
	return best
}

// beats reports whether one path reads less than another: it binds more of its key, or as much and needs no sort.
func (c *chooser) beats(p, other *path) bool {
	if p.score != other.score {
		return p.score > other.score
	}
	return c.avoidsSort(p) && !c.givesOrder(other)
}

// avoidsSort reports whether a local index gives the order and is worth reading for it.
// It is not if every item must be fetched, which costs more than sorting.
func (c *chooser) avoidsSort(p *path) bool {
	return p.index != nil && p.index.Local && c.givesOrder(p) && (c.Limited || c.Covered(c.table, p.index))
}

func (c *chooser) givesOrder(p *path) bool {
	route := Route{Method: Query, Table: c.table, Index: p.index, shared: p.shared}
	sorted, _ := route.readsInOrder(c.Order)
	return sorted && p.score > 0
}

func (c *chooser) isGet(p *path) bool {
	return p.index == nil && p.score == 2*len(c.table.Key.Attributes)
}

func (c *chooser) whyNot(loser, winner *path) string {
	rival := c.table.Owner(winner.index).String()
	switch {
	case c.Pinned():
		return "USING names " + rival
	case loser.score == 0:
		partition := schema.Names(c.table.KeyOf(loser.index).Partition())
		return "the condition has no = or IN on its partition key, " + quote.Names(partition)
	case loser.obstacle != "":
		return loser.obstacle
	case c.isGet(winner):
		return "a get by the full key comes first"
	case loser.score < winner.score:
		return "the condition binds more of the key of " + rival
	case c.beats(winner, loser):
		return rival + " gives the rows in their order"
	case winner.index == nil:
		return "it ties with the table, which comes first"
	case winner.index.Local == loser.index.Local:
		return "it ties with " + rival + ", whose name comes first"
	}
	return "it ties with " + rival + ", and a local index comes first"
}
