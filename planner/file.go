package planner

import (
	"cmp"
	"errors"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (p *planner) planImport(tree *grammar.Import) (plan.Plan, error) {
	if tree.With != nil {
		return nil, source.At(tree.With.List[0].Name.Span(),
			diag.New(diag.Syntax, "WITH is for IMPORT MODEL, not IMPORT INTO"))
	}
	if tree.Replace && tree.PassOver {
		return nil, invalid(tree.Into.Span(),
			"REPLACE overwrites an item, so it has no conflict; leave out one of the two")
	}
	if err := p.openForWrite(tree.Into); err != nil {
		return nil, err
	}
	load := &plan.Import{Table: p.table, Format: formatOf(tree.Format), Replace: tree.Replace, PassOver: tree.PassOver}
	if err := p.planImportClauses(tree, load); err != nil {
		return nil, err
	}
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

func (p *planner) planImportClauses(tree *grammar.Import, load *plan.Import) error {
	from, badFile := p.quotedText(&tree.File, aFileName)
	delimiter, badDelimiter := p.quotedText(tree.Delimiter, "a delimiter")
	decimal, badDecimal := p.quotedText(tree.Decimal, "a decimal mark")
	load.From, load.Delimiter, load.Decimal = from, delimiter.Text, decimal.Text

	whole := p.statement.Span()
	load.Text = p.statement.Filled(whole)
	var badSkip error
	if tree.After != nil {
		const keywords = 2
		before := source.Span{End: tree.After.Span.First - keywords}
		after := source.Span{First: tree.After.Span.End, End: whole.End}
		load.Text = strings.TrimSpace(p.statement.Filled(before) + " " + p.statement.Filled(after))
		load.Skip, badSkip = plan.WholeNumber(tree.After, p.statement.Values, "AFTER ITEM")
	}
	return cmp.Or(badFile, badDelimiter, badDecimal, badSkip)
}

func (p *planner) planImportModel(tree *grammar.Import) (plan.Plan, error) {
	if tree.Format != nil || tree.Columns != nil || tree.Delimiter != nil || tree.Decimal != nil ||
		tree.Replace || tree.PassOver || tree.After != nil {
		return nil, diag.New(diag.Syntax,
			"IMPORT MODEL takes only a file; FORMAT, COLUMNS, DELIMITER, DECIMAL and REPLACE are for IMPORT INTO")
	}
	from, err := p.quotedText(&tree.File, aFileName)
	if err != nil {
		return nil, err
	}
	model, seen := &plan.ImportModel{From: from}, map[string]bool{}
	for _, option := range cmp.Or(tree.With, &grammar.Options{}).List {
		name := option.Name.Text
		if seen[name] {
			return nil, source.At(option.Name.Span(), diag.New(diag.InvalidValue, "%s is given twice",
				quote.Name(name)))
		}
		seen[name] = true
		v, err := plan.Evaluate(&option.Value, p.statement.Values)
		if err != nil {
			return nil, err
		}
		if !strings.EqualFold(name, "var_file") {
			model.Given = append(model.Given, value.Attribute{Name: name, Value: v})
			continue
		}
		files, err := varFiles(v, option.Name.Span())
		if err != nil {
			return nil, err
		}
		model.VarFiles = append(model.VarFiles, files...)
	}
	return model, nil
}

// varFiles takes the name of a file, or a list of them.
func varFiles(v value.Value, at source.Span) (files []plan.Name, err error) {
	if v.Kind() != value.KindList {
		v = value.List(v)
	}
	for name := range v.Elements() {
		if name.Kind() != value.KindString || name.Text() == "" {
			return nil, source.At(at, diag.New(diag.InvalidValue, "var_file takes a file's name, or a list of them").
				WithHint("write var_file = 'prod.tfvars', or var_file = ['all.tfvars', 'prod.tfvars']"))
		}
		files = append(files, plan.Name{Text: name.Text(), Span: at})
	}
	return files, nil
}

func (p *planner) planExport(tree *grammar.Export) (plan.Plan, error) {
	to, err := p.quotedText(&tree.File, aFileName)
	if err != nil {
		return nil, err
	}
	if p.exportsWord(tree, "traffic") {
		return &plan.ExportTraffic{To: to}, nil
	}
	if p.exportsWord(tree, "design") {
		return &plan.ExportDesign{To: to}, nil
	}
	query := tree.Select
	if query == nil {
		query = &grammar.Select{
			Outputs: []grammar.Output{{Star: true}}, HasFrom: true, From: *tree.Table, AllowScan: true,
		}
	}
	rows, err := p.planComplete(query, nil)
	return &plan.Export{Rows: rows, Whole: tree.Select == nil, To: to, Format: formatOf(tree.Format)}, err
}

// exportsWord reports whether an EXPORT is of the design or the traffic, whichever the word is.
// The word is not reserved, so a table of that name comes first.
func (p *planner) exportsWord(tree *grammar.Export, word string) bool {
	from := tree.Table
	if from == nil || from.Table.Quoted || from.Primary || from.Index != nil || tree.Format != nil ||
		!strings.EqualFold(from.Table.Text, word) {
		return false
	}
	// Any other failure leaves it open whether there is such a table, and a page must not take the place of its rows.
	_, err := p.Describe(from.Table.Text)
	return errors.Is(err, diag.TableNotFound) || errors.Is(err, fault.ErrDenied)
}

const aFileName = "a file's name"

// quotedText evaluates a literal that may be absent, and must otherwise be a string with something in it.
func (p *planner) quotedText(literal *grammar.Literal, what string) (plan.Name, error) {
	if literal == nil {
		return plan.Name{}, nil
	}
	v, err := plan.Evaluate(literal, p.statement.Values)
	if err == nil && (v.Kind() != value.KindString || v.Text() == "") {
		err = source.At(literal.Span, diag.New(diag.InvalidValue, "%s is some text in single quotes", what))
	}
	return plan.Name{Text: v.Text(), Span: literal.Span}, err
}

func formatOf(name *grammar.Name) string {
	if name == nil {
		return ""
	}
	return strings.ToLower(name.Text)
}
