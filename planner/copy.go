package planner

import (
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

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
