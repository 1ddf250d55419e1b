package search

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/workload"
)

// patternsOn returns a variant's patterns as they read on a design.
func (s *searcher) patternsOn(d *Design, table *forecast.Table) []*workload.Pattern {
	patterns := make([]*workload.Pattern, len(table.Patterns))
	for i, pattern := range table.Patterns {
		patterns[i] = new(*pattern)
		patterns[i].Steps = slices.Clone(pattern.Steps)
	}
	for _, use := range d.Uses {
		step := &patterns[use.lookup.pattern].Steps[use.lookup.step]
		*step = s.rewritten(*step, use.Tests, use.Path)
	}
	return patterns
}

// assess prices a design on all the calls that were drawn.
func (s *searcher) assess(ctx context.Context, d *Design) error {
	if d.assessed {
		return nil
	}
	table := s.variant(d.Derived).full
	patterns := s.patternsOn(d, table)
	month, bills, err := table.Month(ctx, d.Table.Definition, patterns, s.Over)
	if err != nil {
		return err
	}
	for i, bill := range bills {
		d.read += bill.Read * patterns[i].Rate
		d.Guesses = append(d.Guesses, bill.Guesses...)
	}
	d.Month, d.assessed = month, true
	d.contents, d.patterns, d.bills = table, patterns, bills
	if s.Unrated {
		return s.assessUnrated(ctx, d)
	}
	err = s.findFaults(ctx, d)
	d.score = score{len(d.faults), month.Total()}
	return err
}

// assessUnrated scores a design as the search scores its parts.
func (s *searcher) assessUnrated(ctx context.Context, d *Design) error {
	d.score = score{}
	for _, ix := range d.Table.Indexes {
		if s.Extend.Index(ix.Name) != nil {
			continue
		}
		d.score.dollars += s.weightOf(ix.Key)
		if ix.KeysTogether {
			d.score.dollars += promiseWeight
		}
	}
	for _, use := range d.Uses {
		only := use.Pattern.Only(s.rewritten(use.Step, use.Tests, use.Path))
		bill, err := s.Table.Bill(ctx, d.Table.Definition, only, s.Over.LastMoment())
		if err != nil {
			return err
		}
		d.score = d.score.plus(s.scoreOfRead(use.Route, bill.Read, bill.Matched))
	}
	return nil
}

func (s *searcher) measureHeadroom(ctx context.Context, d *Design) (err error) {
	table := s.variant(d.Derived).full
	d.Loads, err = table.Worst(ctx, d.Table.Definition, s.patternsOn(d, table), s.Over.Seconds)
	return err
}
