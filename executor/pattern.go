package executor

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

const defaultSamples = 1000

func (r *run) createPattern(p *plan.CreatePattern) error {
	add := r.db.patterns.Create
	if p.Replace {
		add = r.db.patterns.Replace
	}
	if err := add(forecast.Pattern{Name: p.Name.Text, Rate: p.Rate, Statement: p.Statement}); err != nil {
		return source.At(p.Name.Span, err)
	}
	r.summary.Message = "created pattern " + quote.Name(p.Name.Text)
	return nil
}

func (r *run) dropPattern(p *plan.DropPattern) error {
	name := quote.Name(p.Name.Text)
	switch err := r.db.patterns.Drop(p.Name.Text); {
	case err == nil:
		r.summary.Message = "dropped pattern " + name
	case p.IfExists:
		r.summary.Message = "there is no pattern " + name
	default:
		return source.At(p.Name.Span, err)
	}
	return nil
}

// forecast samples the patterns.
func (r *run) forecast(ctx context.Context) (*forecast.Forecast, error) {
	if r.engine.IsRemote() {
		return nil, r.refuseSampling(ctx)
	}
	return forecast.Make(ctx, r.engine, r.db.patterns.All(), r.samples, r.rehearse)
}

func (r *run) refuseSampling(ctx context.Context) error {
	table := "my_table"
	if names, err := r.engine.Tables(ctx); err == nil && len(names) == 1 {
		table = quote.Name(names[0])
	}
	return diag.New(diag.Unsupported, "sampling patterns on DynamoDB would spend real units").WithHint(`copy a sample to the embedded store. Here:
SHOW CREATE TABLE %s;
EXPORT (SELECT * FROM %[1]s LIMIT 10000) TO 'sample.ddbjson';
then, in keyql without --aws or --endpoint-url, that CREATE TABLE, your patterns, and:
IMPORT INTO %[1]s FROM 'sample.ddbjson';`, table)
}

// rehearse is a forecast.Runner. Its database is new, because a cached plan records to its engine's books.
func (r *run) rehearse(on *engine.Engine, statement string) func(context.Context) (forecast.Call, error) {
	session := (&DB{engine: on}).Session()
	session.allowScan = true
	call, text := session.newRun(), textOf(statement)
	return func(ctx context.Context) (forecast.Call, error) {
		session.idle = call
		summary, err := session.run(ctx, text, nil, discard)
		did := forecast.Call{
			Access: summary.Path.Access, Table: summary.Path.Table, Index: summary.Path.Index,
			Read: summary.Path.Read, Returned: call.returned, Units: summary.Units, Random: call.calc.Drew(),
		}
		if summary.Verb != "" {
			did.Returned = 0
		}
		if did.Access == "" && len(summary.Units) > 0 {
			did.Access, did.Table = string(access.Put), summary.Units[0].Table
		}
		return did, err
	}
}
