package patterns

import (
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// proposal is what the search makes of one table.
type proposal struct {
	table *schema.Table // as it is
	// result is nil if there was too little to design from, and lack then says what to give.
	result *search.Result
	lack   string
	fix    []string
}

// designs is the proposals for some tables, and the patterns as they read on all of them.
type designs struct {
	proposals []proposal
	patterns  []Definition
	complete  []string // the patterns that use no other table
}

// Design runs DESIGN.
func (s Source) Design(ctx context.Context, p *plan.Design) (*report.Listing, error) {
	w, err := s.workload(ctx)
	if err != nil {
		return nil, err
	}
	tables, err := s.tablesToDesign(ctx, w, p.Tables)
	if err != nil {
		return nil, err
	}
	all, err := s.designAll(ctx, w, tables)
	if err != nil {
		return nil, err
	}

	l := all.list()
	if p.Script {
		l = all.document()
	}
	l.Message, l.Warnings = all.summary(), all.warnings()
	return l, nil
}

// document returns the script, with the numbers of patterns and tables that it does not provide for.
func (d *designs) document() *report.Listing {
	unserved, undesigned := 0, 0
	for _, p := range d.proposals {
		unserved += len(p.unserved())
		if p.result == nil {
			undesigned++
		}
	}
	l := report.NewListing(report.Document, "script", "unserved", "undesigned")
	l.Add(report.Text("script", d.script()), report.Count("unserved", unserved), report.Count("undesigned", undesigned))
	return l
}

// tablesToDesign returns the named tables, or else those that a pattern uses, or else all.
func (s Source) tablesToDesign(ctx context.Context, w *forecast.Workload, names []plan.Name) ([]*schema.Table, error) {
	var tables []*schema.Table
	if names == nil {
		for _, table := range w.Tables {
			tables = append(tables, table.Table)
		}
	}
	if names == nil && tables == nil {
		all, err := s.Engine.Tables(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range all {
			names = append(names, plan.Name{Text: name})
		}
	}
	for _, name := range names {
		table, err := s.Engine.Describe(ctx, name.Text)
		if err != nil {
			return nil, source.At(name.Span, err)
		}
		if !slices.ContainsFunc(tables, func(t *schema.Table) bool { return t.Name == table.Name }) {
			tables = append(tables, table)
		}
	}
	return tables, nil
}

func (s Source) designAll(ctx context.Context, w *forecast.Workload, tables []*schema.Table) (*designs, error) {
	all := &designs{patterns: s.Set.All()}
	isLeftOut := func(name string) bool {
		return !slices.ContainsFunc(tables, func(t *schema.Table) bool { return t.Name == name })
	}
	for _, pattern := range w.Patterns {
		if !slices.ContainsFunc(pattern.Tables(), isLeftOut) {
			all.complete = append(all.complete, pattern.Name)
		}
	}

	results, err := s.searchAll(ctx, w, tables)
	if err != nil {
		return nil, err
	}
	for i, table := range tables {
		used := w.Table(table.Name)
		p := proposal{table: table, result: results[i], lack: lackOf(table, used)}
		if p.result != nil {
			if p.fix, err = fixOf(p.result, used, all.patterns); err != nil {
				return nil, err
			}
		}
		all.proposals = append(all.proposals, p)
	}
	return all, nil
}

// searchAll returns the result for each table, or nil for one that lacks something. No search rests on another.
func (s Source) searchAll(ctx context.Context, w *forecast.Workload, tables []*schema.Table) ([]*search.Result, error) {
	results, limits := make([]*search.Result, len(tables)), s.Engine.Simulation()
	show := func(i int) {
		task := fmt.Sprintf("designing %s, table %d of %d", quote.Name(tables[i].Name), i+1, len(tables))
		s.Progress(report.Progress{Task: task})
	}
	err := inParallel("designing a table", len(tables), show, func(i int, progress func()) (err error) {
		used := w.Table(tables[i].Name)
		if lackOf(tables[i], used) != "" {
			return nil
		}
		used.Progress = progress
		results[i], err = search.Run(ctx, search.Problem{
			Table: used, Over: s.period(), CollectionLimit: limits.CollectionLimit, GlobalQuota: limits.GSIQuota,
		})
		return err
	})
	return results, err
}

// lackOf says what must be given before a table can be designed, or returns "".
func lackOf(table *schema.Table, used *forecast.Table) string {
	name := quote.Name(table.Name)
	switch {
	case used == nil:
		return "No pattern uses " + name + ", so there is nothing to design it for. " +
			"Give each read and write with its rate, as in CREATE PATTERN latest RATE 50/s AS SELECT ... FROM " + name + " WHERE ..."
	case len(used.Sample.Items()) == 0:
		return name + " has no items, and a design rests on their sizes and on how their values are spread. " +
			"INSERT or IMPORT a few hundred, and give the real number with ASSUME " + name + " HAS n ITEMS."
	}
	return ""
}

// fixOf returns the statements that lead to a result's best design, and changes the patterns to read as they do on it.
func fixOf(result *search.Result, table *forecast.Table, definitions []Definition) ([]string, error) {
	before, after := result.Fix()
	redefinitions, err := redefine(table, result.Edit, definitions)
	return slices.Concat(before, redefinitions, after), err
}
