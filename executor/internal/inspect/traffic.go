package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/design/traffic"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

const partialTraffic = "some statements were too long or too many to record"

// Traffic is SHOW TRAFFIC.
func Traffic(e *engine.Engine) *report.Listing {
	l := report.NewListing(report.Grid,
		"source", "operation", "table", "index", "statement", "calls", "read", "returned", "rcu", "wcu", "throttled",
		"pattern")
	records, partial := e.Workload.Traffic()
	patterns := traffic.Patterns(records, e.Now())
	for i, record := range records {
		l.Add(
			report.Text("source", string(record.Source)),
			report.Text("operation", record.Operation),
			report.Text("table", record.Table),
			report.Text("index", record.Index),
			report.Text("statement", strings.TrimSuffix(strings.TrimSpace(record.Text), ";")),
			report.Count("calls", record.Runs),
			report.Count("read", record.Read),
			report.Count("returned", record.Returned),
			report.Amount("rcu", record.ReadUnits),
			report.Amount("wcu", record.WriteUnits),
			report.Count("throttled", record.Throttled),
			report.Text("pattern", strings.Join(patterns[i], ";\n")),
		)
	}
	if partial {
		l.Warnings = []string{partialTraffic}
	}
	return l
}

// Script is what EXPORT TRAFFIC writes.
type Script struct {
	Text     string
	Patterns int
	Warnings []string
}

// TrafficScript returns the patterns of the server's requests. Statements beside those only prepare and inspect
// the tables, so they count only where there has been no request.
func TrafficScript(ctx context.Context, e *engine.Engine) (Script, error) {
	records, partial := e.Workload.Traffic()
	now, source := e.Now(), workload.SQL
	if slices.ContainsFunc(records, func(r workload.Traffic) bool { return r.Source == workload.API }) {
		source = workload.API
	}
	var script Script
	if partial {
		script.Warnings = []string{partialTraffic}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "-- The rates are those seen over %s. Change them to production's.\n",
		traffic.Windows(records, now)[source].Round(time.Millisecond))
	for i, patterns := range traffic.Patterns(records, now) {
		if records[i].Source != source {
			continue
		}
		for j, pattern := range patterns {
			dropped, err := droppedPart(ctx, e, &records[i].Uses[j])
			warning := dropped + " has been dropped, so its patterns are left out"
			switch {
			case err != nil:
				return Script{}, err
			case dropped == "":
				text.WriteString(pattern + ";\n")
				script.Patterns++
			case !slices.Contains(script.Warnings, warning):
				script.Warnings = append(script.Warnings, warning)
			}
		}
	}
	script.Text = text.String()
	return script, nil
}

// droppedPart names a table or an index of the use that is there no more, or returns "".
func droppedPart(ctx context.Context, e *engine.Engine, use *workload.Use) (string, error) {
	for _, statement := range use.Statements {
		table, err := e.Describe(ctx, statement.Table)
		switch find := statement.Find; {
		case errors.Is(err, diag.TableNotFound):
			return "table " + quote.Name(statement.Table), nil
		case err != nil:
			return "", err
		case find != nil && find.Index != "" && table.Index(find.Index) == nil:
			return "index " + quote.Name(find.Index), nil
		}
	}
	return "", nil
}
