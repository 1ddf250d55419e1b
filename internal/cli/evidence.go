package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// evidence builds the old side in memory, runs scripts on it, and returns the items and patterns of the tables
// that change. A table that is still empty takes those of the new side's items that fit it.
func (s *side) evidence(ctx context.Context, changed, scripts []string, after *side) (change.Evidence, error) {
	if err := s.build(ctx); err != nil {
		return change.Evidence{}, err
	}
	if len(scripts) > 0 {
		if err := s.runWithoutRedefining(ctx, scripts); err != nil {
			return change.Evidence{}, err
		}
	}
	for _, table := range after.model.Tables {
		if _, changes := slices.BinarySearch(changed, table.Definition.Name); changes {
			if err := s.borrowItems(ctx, after, table); err != nil {
				return change.Evidence{}, err
			}
		}
	}
	return s.session.Evidence(ctx, changed, after.session)
}

// build makes the side's tables in memory, with their items, unless its script has.
func (s *side) build(ctx context.Context) error {
	engine := s.memory.Engine()
	if made, err := engine.Tables(ctx); err != nil || len(made) > 0 {
		return err
	}
	var loads []backend.Load
	later := map[string][]schema.Index{}
	for _, t := range s.model.Tables {
		items, err := s.itemsOf(ctx, t)
		if err != nil {
			return err
		}
		table := &schema.Table{Definition: t.Definition}
		if s.file != nil { // its indexes may have left out some items
			if table, err = s.file.Engine().Describe(ctx, table.Name); err != nil {
				return err
			}
			table, later[table.Name] = table.AroundItems()
			table = &schema.Table{Definition: table.Definition}
		}
		loads = append(loads, loadOf(table, items))
	}
	_, err := engine.Simulator().CreateAll(ctx, loads, &capacity.Usage{})
	for name, indexes := range later {
		for _, ix := range indexes {
			_, failed := engine.CreateIndex(ctx, name, ix, &capacity.Usage{})
			err = cmp.Or(err, failed)
		}
	}
	return err
}

func (s *side) runWithoutRedefining(ctx context.Context, scripts []string) error {
	before, err := modelOf(ctx, s.memory, nil)
	if err != nil {
		return err
	}
	var clash error // is held back, since the usual hint, to rename the table, would mislead
	err = s.run(ctx, func(err error) bool {
		if !errors.Is(err, diag.TableExists) {
			return needsScan(err)
		}
		clash = diag.From(err, diag.TableExists).WithHint("--with runs on OLD's tables, " +
			"so leave their definitions out; or give this script as OLD, without --with")
		return true
	}, scripts...)
	if err = cmp.Or(clash, err); err != nil {
		return err
	}
	after, err := modelOf(ctx, s.memory, nil)
	if err != nil {
		return err
	}
	if redefined := change.Compare(before, after, change.API).Tables(); len(redefined) > 0 {
		return diag.New(diag.InvalidSchema, "--with changes the definition of %s", quote.Names(redefined)).
			WithHint("it is for items, promises, ASSUME and patterns; make the change in NEW")
	}
	return nil
}

func (s *side) borrowItems(ctx context.Context, from *side, theirs model.Table) error {
	engine := s.memory.Engine()
	table, err := engine.Describe(ctx, theirs.Definition.Name)
	if err != nil {
		return err
	}
	if sizes, err := engine.Sizes(ctx, table.Name); err != nil || sizes[""].Items > 0 {
		return err
	}
	items, err := from.itemsOf(ctx, theirs)
	items = slices.DeleteFunc(slices.Clone(items), func(item value.Item) bool {
		return table.CheckItemAndPromises("", item) != nil
	})
	if err != nil || len(items) == 0 {
		return err
	}
	load := loadOf(table, items)
	load.Replace = true
	_, err = engine.Load(ctx, &load, &capacity.Usage{})
	return err
}

// itemsOf returns the items that the side has for one of its tables.
func (s *side) itemsOf(ctx context.Context, t model.Table) ([]value.Item, error) {
	if s.model.Format != model.SQL {
		return t.Items, nil
	}
	engine := cmp.Or(s.file, s.memory).Engine()
	table, err := engine.Describe(ctx, t.Definition.Name)
	if err != nil {
		return nil, err
	}
	sample, _, err := forecast.Read(ctx, engine, table, &capacity.Usage{})
	if err != nil {
		return nil, err
	}
	return sample.Items(), nil
}

func loadOf(table *schema.Table, items []value.Item) backend.Load {
	return backend.Load{Table: table, Rows: func(yield func(backend.Row, error) bool) {
		for _, item := range items {
			if !yield(backend.Row{Item: item}, nil) {
				return
			}
		}
	}}
}
