package executor

import (
	"bytes"
	"context"

	"github.com/keyql/keyql/executor/internal/patterns"
	"github.com/keyql/keyql/executor/internal/rows"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/value"
)

// patterns returns what the statements about patterns work from.
func (r *run) patterns() patterns.Source {
	return patterns.Source{
		Engine: r.engine, Set: &r.db.patterns, Select: r.selectFree,
		Horizon: r.settings.Horizon, Prices: r.settings.Prices, Samples: r.settings.Samples,
		Usage: r.usage(), Progress: r.client.Progress,
	}
}

// selectFree is a patterns.Selector.
func (r *run) selectFree(
	ctx context.Context, p *plan.Select, statement *parser.Statement, env *calc.Env, most int,
) ([]value.Item, error) {
	var items []value.Item
	aside := run{Session: r.db.Session(), client: discard, statement: *statement, calc: *env}
	_, err := aside.produce(ctx, p, rowFunc(func(row value.Item) error {
		if items = append(items, row); len(items) == most {
			return rows.ErrEnough
		}
		return nil
	}), readOptions{billing: backend.Free})
	*env = aside.calc
	return items, err
}

// say makes a message the statement's status line.
func (r *run) say(message string, err error) error {
	r.summary.Message = message
	return err
}

func (r *run) assume(ctx context.Context, p *plan.Assume) error {
	warnings, err := r.patterns().Assume(ctx, p)
	r.summary.Warnings = append(r.summary.Warnings, warnings...)
	return r.say("forecasts take "+quote.Name(p.Table.Name)+" to have "+quote.Count(int(p.Items), "item"), err)
}

func (r *run) exportDesign(ctx context.Context, p *plan.ExportDesign) error {
	to, err := r.destination(p.To)
	if err != nil {
		return err
	}
	review, err := r.patterns().Review(ctx)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := review.Write(&html); err != nil {
		return err
	}
	if err := datafile.WriteWhole(to.path, html.Bytes(), storage.IsDatabase); err != nil {
		return to.locate(err)
	}
	r.summary.Message = "exported the design of " + quote.Count(len(review.Tables), "table") + " to " + to.name
	if len(review.Others) > 0 {
		r.summary.Warnings = append(r.summary.Warnings,
			"the page has no room to draw "+quote.Count(len(review.Others), "more table"))
	}
	return nil
}
