package planner

import (
	"cmp"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// openTarget is open for a write, which may name an index as if it were a table.
func (p *planner) openTarget(into *grammar.Source) (*schema.Index, error) {
	index, err := p.open(into)
	if errors.Is(err, diag.TableNotFound) {
		if owners, _ := p.tablesWithIndex(into.Table.Text); len(owners) == 1 {
			p.table, index, err = owners[0], owners[0].Index(into.Table.Text), nil
		}
	}
	return index, err
}

// openForWrite resolves the target of a statement that stores whole items.
func (p *planner) openForWrite(into *grammar.Source) error {
	index, err := p.openTarget(into)
	if err != nil || index == nil {
		return err
	}
	return p.indexWrite(into, index)
}

func (p *planner) indexWrite(target *grammar.Source, index *schema.Index) error {
	return source.At(target.Span(), diag.New(diag.IndexWrite, "%s cannot be written to; it follows its table",
		p.table.Owner(index)).
		WithHint("%s", p.rewrite(target.Span(), quote.Name(p.table.Name))))
}

func (p *planner) planInsert(tree *grammar.Insert) (plan.Plan, error) {
	if err := p.openForWrite(&tree.Into); err != nil {
		return nil, err
	}
	insert := &plan.Insert{
		Verb: plan.InsertVerb, Table: p.table, Rows: tree.Rows, Guard: backend.ItemExists(p.table).Negated(),
	}
	if tree.Replace {
		insert.Verb, insert.Guard = plan.ReplaceVerb, nil
	}
	err := p.planConflict(tree, insert)
	if err != nil {
		return nil, err
	}
	for _, column := range tree.Columns {
		p.noteCase(column.Text)
	}
	insert.Columns, err = distinctNames(tree.Columns)
	if err != nil {
		return nil, err
	}
	if tree.Select != nil {
		insert.Select, err = p.planCopy(tree)
		return insert, err
	}
	if tree.Columns == nil {
		insert.Columns = schema.Names(p.table.Attributes)
	}
	for _, row := range tree.Rows {
		switch {
		case row.Item != nil && tree.Columns != nil:
			return nil, invalid(row.Span, "a whole item names its own attributes, so it takes no list of them")
		case row.Item == nil && tree.Columns == nil && orderIsUnknown(p.table, len(row.Values)):
			return nil, p.unknownOrder(row.Span)
		case row.Item == nil && len(row.Values) != len(insert.Columns):
			return nil, source.At(row.Span, diag.New(diag.InvalidExpression,
				"the row needs one value for each of (%.200s), but it has %d",
				quote.Names(insert.Columns), len(row.Values)).
				WithHint("list the attributes that you give, or write the item as a map: VALUES {name: value, ...}"))
		}
	}
	return insert, p.computeRows(insert)
}

func (p *planner) planConflict(tree *grammar.Insert, insert *plan.Insert) error {
	conflict := tree.OnConflict
	if conflict == nil {
		return nil
	}
	if tree.Replace {
		return invalid(conflict.Span(),
			"REPLACE overwrites an item, so it has no conflict; to keep the item, use INSERT")
	}
	named, err := distinctNames(conflict.Key)
	if key := schema.Names(p.table.Key.Attributes); err == nil && len(named) > 0 && (len(named) != len(key) ||
		slices.ContainsFunc(named, func(name string) bool { return !p.table.Key.Has(name) })) {
		return invalid(conflict.Span(), "only the table's key can conflict, and that is (%s)", quote.Names(key))
	}
	insert.PassOver = true
	return err
}

// computeRows works out the expressions in VALUES.
func (p *planner) computeRows(insert *plan.Insert) error {
	compute := func(literal *grammar.Literal) error {
		if literal == nil || !computes(literal) {
			return nil
		}
		p.operations = 0 // the limit is for each value, as a statement may have many rows
		built, err := p.literal(literal, inValues)
		if err != nil {
			return err
		}
		if insert.Computed == nil {
			insert.Computed = map[*grammar.Literal]*calc.Node{}
		}
		v, err := p.constant(built, inValues)
		insert.Computed[literal] = &calc.Node{Kind: calc.Fixed, Value: v, Folded: cmp.Or(built.Folded, built)}
		return err
	}
	for _, row := range insert.Rows {
		if err := compute(row.Item); err != nil {
			return err
		}
		for i := range row.Values {
			if err := compute(&row.Values[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// orderIsUnknown reports whether so many values could go to the wrong attributes.
// Two that are just the key cannot, if their types differ.
func orderIsUnknown(table *schema.Table, values int) bool {
	key := table.Key.Attributes
	return table.Undeclared && (values > len(key) || values == 2 && key[0].Kind == key[1].Kind)
}

func distinctNames(list []grammar.Name) ([]string, error) {
	names, seen := make([]string, len(list)), map[string]bool{}
	for i, name := range list {
		if seen[name.Text] {
			return nil, invalid(name.Span(), "%s is listed twice", quote.Name(name.Text))
		}
		names[i] = name.Text
		seen[name.Text] = true
	}
	return names, nil
}

const nameTheColumns = "list the attributes after the table's name, or name each column with AS"

// planCopy plans the SELECT of an INSERT.
func (p *planner) planCopy(tree *grammar.Insert) (rows *plan.Select, err error) {
	names := tree.Columns
	if names == nil {
		names, err = p.namesByPosition(tree.Select)
		if err != nil {
			return nil, err
		}
	}
	target := p.typed
	p.table, p.typed, p.keys = nil, nil, nil
	rows, err = p.planComplete(tree.Select, names)
	if err != nil {
		return nil, err
	}
	p.typed = target
	for _, name := range rows.Names {
		p.noteCase(name)
	}
	return rows, nil
}

// namesByPosition returns the declared attributes if the columns go to them in order, and nil if they go by
// their own names. They go by name if each has one, unless that would leave the items without their key.
func (p *planner) namesByPosition(tree *grammar.Select) ([]grammar.Name, error) {
	declared := schema.Names(p.table.Attributes)
	var own []string
	for _, output := range tree.Outputs {
		if !output.Star {
			own = append(own, ownName(output))
		}
	}
	star, unnamed := len(own) < len(tree.Outputs), slices.Contains(own, "")
	lacksKey := slices.ContainsFunc(schema.Names(p.table.Key.Attributes), func(name string) bool {
		return !slices.Contains(own, name)
	})
	aliased := slices.ContainsFunc(tree.Outputs, func(o grammar.Output) bool { return o.Alias != nil })
	refuse := func(format string, args ...any) error {
		return source.At(tree.Outputs[0].Span(),
			diag.New(diag.InvalidExpression, format, args...).WithHint(nameTheColumns))
	}
	switch {
	case !unnamed && (star || aliased || !lacksKey || len(own) != len(declared)):
		return nil, nil
	case star:
		return nil, refuse("* gives attributes by their names, so each column beside it needs one")
	case orderIsUnknown(p.table, len(own)):
		return nil, p.unknownOrder(tree.Outputs[0].Span())
	case len(own) != len(declared):
		return nil, refuse("columns without names go by position, so the SELECT needs one for each of (%.200s), "+
			"but it has %d", quote.Names(declared), len(own))
	}
	names := make([]grammar.Name, len(declared))
	for i, output := range tree.Outputs {
		if contradictsPosition(output, i, own, declared) {
			return nil, source.At(output.Span(), diag.New(diag.InvalidExpression,
				"this column is called %s, but by its position it goes to %s",
				quote.Name(own[i]), quote.Name(declared[i])).
				WithHint(nameTheColumns))
		}
		names[i].Text = declared[i]
	}
	return names, nil
}

// ownName returns "" for a column that is neither an attribute nor named with AS.
func ownName(output grammar.Output) string {
	switch path := output.Value.Path; {
	case output.Alias != nil:
		return output.Alias.Text
	case path != nil && len(path.Steps) == 0:
		return path.Attribute.Text
	}
	return ""
}

// contradictsPosition reports whether a column seems meant for another attribute than that of its position.
// A bare attribute does not if its own position is filled by an expression, as in SELECT id + 10, id.
func contradictsPosition(output grammar.Output, position int, own, declared []string) bool {
	named := slices.Index(declared, own[position])
	if named == position {
		return false
	}
	return output.Alias != nil || named >= 0 && own[named] != "" && own[named] != declared[named]
}

func (p *planner) unknownOrder(at source.Span) error {
	err := diag.New(diag.InvalidExpression,
		"DynamoDB does not keep the order in which the attributes of %s were declared", p.table.Owner(nil))
	return source.At(at,
		err.WithHint("list the attributes that you give, "+
			"or first repeat the definition with CREATE TABLE IF NOT EXISTS"))
}
