package inspect

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// writeDefinition returns a table in one of model.Write's formats. If it was imported from that format, the warnings
// tell what would go wrong in deploying the one over the other. What would lose items is refused.
func writeDefinition(table schema.Definition, format string, imports []model.Model) (string, []string, error) {
	imported, from := lastImport(imports, table.Name)
	tool := change.ToolOf(model.Format(format))
	writingBack := tool != change.API && from == model.Format(format)
	if writingBack && table.Options.Resource == (schema.Resource{}) { // it was dropped and made again
		table.Options.Resource = imported.Options.Resource
	}
	text, err := model.Write(&table, format)
	switch {
	case err != nil:
		return "", nil, err
	case writingBack:
		warnings, err := deploymentRisks(imported, table, from)
		return text, warnings, err
	case tool != change.API && model.FormatOf(table.Options.Resource) == format:
		return text, []string{"an earlier run imported " + table.Owner(nil).String() + ", so it is not known " +
			"whether this can be deployed over that definition; keyql diff OLD NEW tells"}, nil
	}
	return text, nil, nil
}

// lastImport returns a table as it was last imported, and its format, which is empty if it never was.
func lastImport(imports []model.Model, name string) (schema.Definition, model.Format) {
	for _, m := range slices.Backward(imports) {
		if i := slices.IndexFunc(m.Tables, func(t model.Table) bool { return t.Definition.Name == name }); i >= 0 {
			return m.Tables[i].Definition, m.Format
		}
	}
	return schema.Definition{}, ""
}

func deploymentRisks(old, next schema.Definition, format model.Format) (warnings []string, err error) {
	side := func(table schema.Definition) *model.Model {
		return &model.Model{Format: format, Tables: []model.Table{{Definition: table, Address: table.Name}}}
	}
	for _, c := range change.Compare(side(old), side(next), change.ToolOf(format)).Changes() {
		what := c.Summary
		if c.Index != "" {
			what = "index " + quote.Name(c.Index) + ": " + what
		}
		what = "(" + what + "). " + strings.Join(c.Why, " ")
		switch c.Risk {
		case change.Safe:
		case change.Disrupts:
			warnings = append(warnings,
				"deployed over the imported definition, this disrupts the table's users "+what+" "+c.Instead)
		case change.Rejected:
			warnings = append(warnings,
				"this cannot be deployed over the imported definition in one step "+what+" "+c.Instead)
		case change.Destroys:
			return nil, diag.New(diag.Unsupported,
				"deployed over the imported definition, %s would lose its items %s", next.Owner(nil), what).
				WithHint("%s\nA table that is created under another name is written as a new resource.", c.Instead)
		}
	}
	return warnings, nil
}
