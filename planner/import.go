package planner

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (p *planner) planImport(tree *grammar.Import) (plan.Plan, error) {
	if tree.With != nil {
		return nil, source.At(tree.With.List[0].Name.Span(), diag.New(diag.Syntax, "WITH is for IMPORT MODEL, not IMPORT INTO"))
	}
	if tree.Replace && tree.PassOver {
		return nil, invalid(tree.Into.Span(), "REPLACE overwrites an item, so it has no conflict; leave out one of the two")
	}
	if err := p.openForWrite(tree.Into); err != nil {
		return nil, err
	}
	load := &plan.Import{Table: p.table}
	var names []grammar.Name
	for _, column := range tree.Columns {
		kind, err := kindOfType(column.Type)
		if err != nil {
			return nil, err
		}
		names = append(names, column.Name)
		load.Columns = append(load.Columns, schema.Attribute{Name: column.Name.Text, Kind: kind})
	}
	load.Dates = map[string]string{}
	for _, date := range tree.Dates {
		at := len(names) - 1
		for names[at].Span().First > date.Span().First {
			at--
		}
		column := &load.Columns[at]
		if column.Kind != value.KindMissing {
			return nil, invalid(date.Span(), "%s is given two types", quote.Name(column.Name))
		}
		column.Kind = value.KindString
		if date.Epoch {
			column.Kind = value.KindNumber
		}
		load.Dates[column.Name] = strings.ToUpper(date.Order)
	}
	_, err := distinctNames(names)
	return load, err
}
