package planner

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

// explainNamedIndex says what to do about a read that the index after USING cannot serve.
func (p *planner) explainNamedIndex(r *request, err error) error {
	switch refusal := diag.From(err, diag.IndexNotFound); refusal.Code {
	case diag.GSIConsistentRead:
		readable := "the table"
		if locals := p.table.LocalIndexes(); len(locals) > 0 {
			readable += " or the " + p.table.Owner(&locals[0]).String()
		}
		return source.At(r.consistent.Span(), refusal.WithHint("read %s with %s = ..., or drop CONSISTENT:\n%s",
			readable, quote.Name(p.table.Key.Attributes[0].Name), p.through(r, r.index)))
	case diag.NotProjected:
		err = refusal.WithHint("FETCH reads each whole item from the table, at the cost of a get:\n%s",
			p.through(r, r.index))
	}
	return source.At(r.from.Index.Span(), err)
}

// through returns the statement, mended in every way that reading a global index or a sparse one needs.
func (p *planner) through(r *request, ix *schema.Index) string {
	from := quote.Name(p.table.Name) + " USING INDEX " + quote.Name(ix.Name)
	if r.from.Fetch || !r.Covered(p.table, ix) {
		from += " FETCH"
	}
	edits := []edit{{r.from.Span(), from}}
	if r.consistent != nil && !ix.Local {
		edits = append(edits, edit{r.consistent.Span(), ""})
	}
	if !r.allowScan && (r.where != nil || r.Writes) && !r.Binds(ix.Key) {
		edits = append(edits, edit{source.Span{First: r.span.End, End: r.span.End}, "ALLOW SCAN"})
	}
	return p.edited(edits...)
}

// checkScan refuses a scan that the statement did not ask for.
func (p *planner) checkScan(r *request, nearest *access.NearMiss) error {
	at, scanning := r.from.Span(), p.extend(r.span, "ALLOW SCAN")
	if r.where != nil {
		at = r.where.Span()
	}
	var err *diag.Error
	partition := quote.Names(schema.Names(p.table.KeyOf(r.index).Partition()))
	switch {
	case r.index != nil && r.index.Local:
		err = diag.New(diag.LSICrossPartition,
			"%s is a local index, so it is read within one partition, and this has no %s = ...",
			quote.Name(r.index.Name), partition).
			WithHint("add that to WHERE, or scan the whole index:\n%s", scanning)
		if index := p.servingIndex(r); index != nil {
			err.Hint += "\nor look across partitions with a global index:\n" +
				p.table.CreateIndexSQL(index) + ";\n" + p.through(r, index)
		}
	case r.where == nil && !r.Writes:
		return nil
	case r.where == nil:
		err = diag.New(diag.ScanRequired, "without WHERE, this would change every item of %s", p.table.Owner(r.index)).
			WithHint("if that is what you mean:\n%s", scanning)
	case r.index != nil || r.from.Primary:
		err = diag.New(diag.ScanRequired,
			"the condition has no = or IN on %s, the partition key of %s, so this would read all of it",
			partition, p.table.Owner(r.index)).
			WithHint("add one, or accept the scan:\n%s", scanning)
	default:
		err = diag.New(diag.ScanRequired, "no key serves this condition, so it would read every item of %s",
			p.table.Owner(nil)).
			WithHint("%s%s\nor accept the scan:\n%s", p.instead(r, nearest), p.orPromise(r), scanning)
	}
	if p.misquote != "" {
		err.Hint = p.misquote
	}
	return source.At(at, err)
}

// instead names the index that nearly served and why it lost, or else the one that would serve.
func (p *planner) instead(r *request, nearest *access.NearMiss) string {
	if nearest == nil {
		return p.newIndex(r)
	}
	lost := fmt.Sprintf("%s nearly serves, but %s", p.table.Owner(nearest.Index), nearest.Obstacle)
	switch {
	case nearest.Sparse:
		return lost + "; to read only the items that are in it:\n" + p.through(r, nearest.Index)
	case p.table.StateOf(nearest.Index).Status != schema.Active:
		return lost + "; first:\nWAIT FOR INDEXES;"
	case r.consistent != nil:
		return lost + "; to read the items that are in it, eventually consistent:\n" + p.through(r, nearest.Index)
	}
	return lost + "; to read the items that are in it, and fetch the rest of each:\n" + p.through(r, nearest.Index)
}

// newIndex is the hint for a condition that binds no key at all.
func (p *planner) newIndex(r *request) string {
	index := p.servingIndex(r)
	if index == nil {
		where := ""
		if len(r.where.Or) > 1 {
			where = " to each side of OR"
		}
		if r.filter != nil {
			where += " (a key is looked up only as it is stored, not inside an expression)"
		}
		return fmt.Sprintf("a lookup needs = or IN on a partition key, such as %s; add one%s,",
			quote.Name(p.table.Key.Attributes[0].Name), where)
	}
	var doubt string
	declared, partition := schema.Names(p.table.TypedAttributes()), index.Key.Attributes[0].Name
	if meant, ok := suggest.Closest(partition, declared); ok && !slices.Contains(declared, partition) {
		doubt = fmt.Sprintf("did you mean %s? If not, ", quote.Name(meant))
	}
	create := p.table.CreateIndexSQL(index) + ";"
	if r.consistent != nil {
		return doubt + "add a global index, and drop CONSISTENT, which no index gives across partitions:\n" +
			create + "\n" + p.rewrite(r.consistent.Span(), "")
	}
	return doubt + "this index would serve it:\n" + create
}

// explainBareIndex adds a hint to the error for reading an index as if it were a table.
func (p *planner) explainBareIndex(from *grammar.Source, err error) error {
	if !errors.Is(err, diag.TableNotFound) {
		return err
	}
	if owners, _ := p.tablesWithIndex(from.Table.Text); len(owners) == 1 {
		table, index := quote.Name(owners[0].Name), quote.Name(from.Table.Text)
		diag.From(err, diag.TableNotFound).Hint = fmt.Sprintf("%s is an index of %s:\n%s",
			index, table, p.rewrite(from.Span(), table+" USING INDEX "+index))
	}
	return err
}

// servingIndex returns a new global index for the condition, or nil if none could serve.
func (p *planner) servingIndex(r *request) *schema.Index {
	equalities, ranges := access.Keyable(r.Where, p.kindOf)
	if len(equalities) == 0 {
		return nil
	}
	attributes := slices.Concat(equalities, ranges)
	index := schema.Index{
		Key:        schema.Key{Attributes: attributes[:min(2, len(attributes))], Partitions: 1},
		Projection: schema.Projection{All: true},
	}
	index.Name = p.table.FreeIndexName(index.Key)
	return &index
}

// edit is words to put in the place of a span, which may be empty.
type edit struct {
	span  source.Span
	words string
}

// edited returns the statement, ready to run, with edits that do not overlap.
func (p *planner) edited(edits ...edit) string {
	const longestShown = 2000
	slices.SortStableFunc(edits, func(a, b edit) int { return a.span.First - b.span.First })
	var parts, changes []string
	next := 0
	for _, e := range edits {
		parts = append(parts, p.statement.Excerpt(source.Span{First: next, End: e.span.First}), e.words)
		changes = append(changes, "...", e.words)
		next = e.span.End
	}
	parts = append(parts, strings.TrimSuffix(p.statement.Excerpt(source.Span{First: next, End: math.MaxInt}), ";"))
	if len(strings.Join(parts, "")) > longestShown {
		parts = changes
	}
	var text string
	for _, part := range parts {
		if text != "" && part != "" && part[0] != ')' {
			text += " "
		}
		text += part
	}
	return text + ";"
}

// rewrite returns the statement, ready to run, with a span replaced.
func (p *planner) rewrite(span source.Span, replacement string) string {
	return p.edited(edit{span, replacement})
}

// extend returns the statement, ready to run, with words added after a span.
func (p *planner) extend(span source.Span, words string) string {
	return p.rewrite(source.Span{First: span.End, End: span.End}, words)
}
