package planner

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// request is what a SELECT, an UPDATE or a DELETE asks of a path to its items.
type request struct {
	from       *grammar.Source
	index      *schema.Index // the one it names
	whereTree  *grammar.Condition
	where      *expr.Condition
	needs      []string // the attributes it reads, sorted
	needsAll   bool     // whether it reads every attribute
	consistent *grammar.Consistent
	allowScan  bool
	writes     bool
	span       source.Span // ends where ALLOW SCAN could be added
}

// path is the table or one of its indexes, as a way to serve a request.
type path struct {
	index *schema.Index // nil for the table
	match
	obstacle string // why it would change the answer, or cannot be read
	sparse   bool   // whether the obstacle is that it may lack matching items
	doubted  bool   // whether that is only because nobody has checked
}

func (c *path) name() string {
	if c.index == nil {
		return ""
	}
	return c.index.Name
}

// open resolves the table and index that a statement names.
func (p *planner) open(from *grammar.Source) (index *schema.Index, err error) {
	if p.table, err = p.describe(from.Table); err != nil {
		return nil, err
	}
	switch {
	case from.Index != nil:
		if index, err = p.table.FindIndex(from.Index.Text); err != nil {
			return nil, source.At(from.Index.Span(), err)
		}
		p.keys = slices.Concat(p.table.Key.Attributes, index.Key.Attributes)
	case from.Primary:
		p.keys = p.table.Key.Attributes
	default:
		p.keys = p.table.KeyAttributes()
	}
	return index, nil
}

// access chooses the path for a request, or refuses the request.
func (p *planner) access(r *request) (plan.Access, error) {
	r.allowScan = r.allowScan || p.AllowScan
	r.needs = slices.Compact(slices.Sorted(slices.Values(append(r.needs, r.where.Attributes()...))))
	if err := p.checkNamedIndex(r); err != nil {
		return plan.Access{}, err
	}
	paths := p.paths(r)
	chosen := p.choose(r, paths)
	p.reportDoubt(r, paths, chosen)
	if chosen.score == 0 {
		if err := p.checkScan(r, paths); err != nil {
			return plan.Access{}, err
		}
	}
	access := plan.Access{
		Method: plan.Scan, Table: p.table, Index: chosen.index,
		Where: r.where, Filter: r.where,
		Literals: p.literals, Warnings: p.warnings,
	}
	if chosen.score > 0 {
		access.Method, access.Shared, access.Branches = plan.Query, chosen.shared, chosen.branches
		access.KeyCondition, access.Filter = chosen.divide(p.table.KeyOf(chosen.index), r.where.Split(expr.And))
	}
	if p.isGet(chosen) {
		access.Method = plan.Get
	}
	if ix := chosen.index; ix != nil {
		access.Fetch = (r.from.Fetch || p.unprojected(r, ix) != "") && (!ix.Local || !ix.Projection.All)
	}
	access.Consistent = r.consistent != nil || r.writes && (chosen.index == nil || chosen.index.Local)
	if !r.needsAll {
		// The key breaks ties in a sort, and says what to write.
		access.Attributes = slices.Compact(slices.Sorted(slices.Values(append(schema.Names(p.table.Key.Attributes), r.needs...))))
	}
	for i := range paths {
		if other := &paths[i]; other != chosen {
			access.Rejected = append(access.Rejected, plan.Rejection{Index: other.name(), Reason: p.whyNot(r, other, chosen)})
		}
	}
	return access, nil
}

// paths lists the table, its local indexes and its global ones, which is their order on a tie.
func (p *planner) paths(r *request) []path {
	conjuncts := r.where.Split(expr.And)
	paths := []path{{match: matchKey(p.table.Key, conjuncts)}}
	for i := range p.table.Indexes {
		candidate := path{index: &p.table.Indexes[i], match: matchKey(p.table.Indexes[i].Key, conjuncts)}
		if candidate.score > 0 {
			if candidate.obstacle = p.unfit(r, candidate.index); candidate.obstacle == "" {
				candidate.obstacle = p.incomplete(r, &candidate)
				p.doubt(r, &candidate)
				candidate.sparse = candidate.obstacle != ""
			}
		}
		paths = append(paths, candidate)
	}
	return paths
}

func (p *planner) choose(r *request, paths []path) *path {
	best := &paths[0]
	if r.from.Primary || r.index == nil && p.isGet(best) {
		return best
	}
	for i := range paths {
		candidate := &paths[i]
		if r.index != nil && candidate.index == r.index {
			return candidate
		}
		if candidate.obstacle == "" && candidate.score > best.score {
			best = candidate
		}
	}
	return best
}

func (p *planner) isGet(c *path) bool {
	return c.index == nil && c.score == 2*len(p.table.Key.Attributes)
}

// unfit says why the index cannot give what the request asks for, or "".
func (p *planner) unfit(r *request, ix *schema.Index) string {
	switch lacking := p.unprojected(r, ix); {
	case ix.Local:
		return ""
	case ix.Status != schema.Active:
		return "it is " + ix.Status.String()
	case r.consistent != nil:
		return "a global index cannot be read CONSISTENT"
	case lacking != "":
		return "it does not project " + lacking
	}
	return ""
}

// unprojected names what the request reads and the index does not hold, or returns "".
func (p *planner) unprojected(r *request, ix *schema.Index) string {
	if r.needsAll && r.index == nil && !ix.Projection.All {
		return "every attribute, as * asks"
	}
	return quote.Names(slices.DeleteFunc(slices.Clone(r.needs), func(name string) bool { return p.table.Projects(ix, name) }))
}

// incomplete says why the index may lack an item that matches, or "".
func (p *planner) incomplete(r *request, c *path) string {
	key := c.index.Key
	for _, a := range key.Attributes {
		switch name := quote.Name(a.Name); {
		case p.table.Key.Has(a.Name):
		case !implies(r.where, a.Name, false, false):
			return fmt.Sprintf("items without %s are not in it, and they could match", name)
		case c.index.Mistyped && !implies(r.where, a.Name, true, false):
			return fmt.Sprintf("it left out items with keys of the wrong type, and they could match, since %s is not compared with a %s", name, a.Kind)
		}
	}
	// A lookup by the whole key is refused if the key is empty or too long, and a number is neither.
	whole := 2 * len(key.Attributes)
	endsInNumber := c.score == whole-1 && len(key.Sort()) == 1 && key.Sort()[0].Kind == value.KindNumber
	if c.index.Missized && c.score < whole && !endsInNumber {
		return "it left out items with empty or oversized keys, and they could match"
	}
	return ""
}

func (p *planner) whyNot(r *request, loser, winner *path) string {
	rival := p.table.Owner(winner.index)
	switch {
	case r.from.Primary || r.index != nil:
		return "USING names " + rival
	case loser.score == 0:
		return "the condition has no = or IN on its partition key, " + quote.Names(schema.Names(p.table.KeyOf(loser.index).Partition()))
	case loser.obstacle != "":
		return loser.obstacle
	case p.isGet(winner):
		return "a get by the full key comes first"
	case loser.score < winner.score:
		return "the condition binds more of the key of " + rival
	case winner.index == nil:
		return "it ties with the table, which comes first"
	case winner.index.Local == loser.index.Local:
		return "it ties with " + rival + ", whose name comes first"
	}
	return "it ties with " + rival + ", and a local index comes first"
}
