package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxOffendersShown bounds the error of an ASSERT.
const maxOffendersShown = 20

func (r *run) assert(ctx context.Context, p *plan.Assert) error {
	var header report.Header
	var offenders []string
	tested, failed := 0, 0
	begin := func(inner report.Header) error {
		header = inner
		return checkColumns(p.Condition, header)
	}
	err := r.readInner(ctx, p.Rows, readOptions{}, begin, func(row value.Item) error {
		tested++
		if holds, err := r.calc.Holds(p.Condition, &calc.Row{Item: row}); holds || err != nil {
			return err
		}
		failed++
		if failed <= maxOffendersShown {
			offenders = append(offenders, describeRow(header, row))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if tested == 0 && readsWorkload(p.Rows) && len(r.db.patterns.All()) == 0 {
		return diag.New(diag.Assertion, "there is no pattern, so nothing was tested").
			WithHint("patterns last for one run, and a database file does not keep them; run CREATE PATTERN first")
	}
	if failed == 0 {
		r.summary.Message = "the assertion holds of " + quote.Count(tested, "row")
		return nil
	}
	if failed > len(offenders) {
		offenders = append(offenders, fmt.Sprintf("and %d more", failed-len(offenders)))
	}
	return source.At(p.Written.Span, diag.New(diag.Assertion, "%.200s is not true of %d of %s",
		p.Written.Text, failed, quote.Count(tested, "row")).
		WithHint("%s", strings.Join(offenders, "\n")))
}

// readsWorkload reports whether a statement's rows come from SHOW WORKLOAD, through any number of SELECTs.
func readsWorkload(rows plan.Plan) bool {
	if query, ok := rows.(*plan.Select); ok {
		return readsWorkload(query.Inner)
	}
	_, ok := rows.(*plan.ShowWorkload)
	return ok
}

// checkColumns refuses a name that no row can have, since a misspelt column may make an assertion always hold.
func checkColumns(condition *calc.Node, header report.Header) error {
	for _, name := range calc.Attributes(condition) {
		if !header.Open && !slices.Contains(header.Columns, name) {
			return diag.New(diag.InvalidExpression, "the rows have no column %s", quote.Name(name)).
				WithHint("they have %.400s", quote.Names(header.Columns))
		}
	}
	return nil
}

// describeRow writes a row on one line, with its columns in their order.
func describeRow(header report.Header, row value.Item) string {
	if header.Open {
		return quote.Clip(row.String(), 1000)
	}
	var cells []string
	for _, column := range header.Columns {
		if v := row.Get(column); !v.Missing() {
			cells = append(cells, quote.Name(column)+": "+quote.Clip(v.String(), 300))
		}
	}
	return "{" + strings.Join(cells, ", ") + "}"
}
