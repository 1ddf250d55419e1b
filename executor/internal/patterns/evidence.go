package patterns

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/workload"
)

// Evidence gathers what a change to some tables is weighed by, from the source's own set and from another.
func (s Source) Evidence(ctx context.Context, tables []string, other *Set) (change.Evidence, error) {
	s.Set = s.joinedWith(ctx, other, tables)
	w, err := s.workload(ctx)
	if err != nil {
		return change.Evidence{}, err
	}
	evidence := change.Evidence{Tables: map[string]*forecast.Table{}, Over: s.period(), Rewrite: s.Set.rewritten}
	for _, table := range w.Tables {
		evidence.Tables[table.Name] = table
	}
	for _, name := range tables {
		if evidence.Tables[name] != nil {
			continue
		}
		table := &forecast.Table{Now: s.Engine.Now(), Assumed: s.Set.assumptionOf(name), Effort: cost.FullEffort}
		if table.Table, err = s.Engine.Describe(ctx, name); err != nil {
			return change.Evidence{}, err
		}
		if table.Sample, _, err = forecast.Read(ctx, s.Engine, table.Table, s.Usage); err != nil {
			return change.Evidence{}, err
		}
		evidence.Tables[name] = table
	}
	return evidence, nil
}

// joinedWith returns the source's set, with what only another has and the source's tables can run.
func (s Source) joinedWith(ctx context.Context, other *Set, tables []string) *Set {
	joined := &Set{all: s.Set.All()}
	for _, definition := range other.All() {
		if _, err := s.draw(ctx, definition, s.Engine.Now(), 1, 0); err == nil && joined.position(definition.Name) < 0 {
			joined.all = append(joined.all, definition)
		}
	}
	for _, name := range tables {
		assumption := s.Set.assumptionOf(name)
		if assumption.Items == 0 {
			assumption = other.assumptionOf(name)
		}
		joined.assume(name, assumption)
	}
	return joined
}

// rewritten returns the statement that changes a pattern, by edits to the statements at some positions.
func (s *Set) rewritten(pattern string, edits map[int]workload.Edit) (sql string, err error) {
	definition := s.all[s.position(pattern)]
	definition.Statements = slices.Clone(definition.Statements)
	for at, edit := range edits {
		if definition.Statements[at], err = rewrite(definition.Statements[at], edit); err != nil {
			return "", err
		}
	}
	return definition.sql(), nil
}
