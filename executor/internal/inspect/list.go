// Package inspect answers the statements that describe the database and change nothing: SHOW, DESCRIBE,
// CHECK TABLE, HELP and EXPLAIN. Each is a function from a plan to a listing.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// List is SHOW TABLES, INDEXES, CAPACITY and COST.
func List(ctx context.Context, e *engine.Engine, prices capacity.Prices, p *plan.List) (*report.Listing, error) {
	tables, denied, err := sizedTables(ctx, e, p.Only)
	if err != nil {
		return nil, err
	}
	var l *report.Listing
	switch p.What {
	case plan.Tables:
		l = listTables(tables)
	case plan.Indexes:
		l = listIndexes(tables)
	case plan.Capacity:
		l = listCapacity(e, tables)
	case plan.Cost:
		l = listCost(e, prices, tables)
	}
	if e.IsRemote() && p.What != plan.Capacity {
		l.Notes = []string{"DynamoDB renews its counts of items and bytes about every six hours"}
	}
	if denied != nil {
		l.Warnings = []string{fmt.Sprintf("left out %s that you may not describe: %.200s",
			quote.Count(len(denied), "table"), quote.Names(denied))}
	}
	return l, nil
}

// sizedTable is a definition, with the size of each index by name and of the table under "".
type sizedTable struct {
	*schema.Table
	sizes map[string]backend.Size
}

// sizedTables returns the named table or, if there is no name, all of them, less those that the caller is denied.
func sizedTables(
	ctx context.Context, e *engine.Engine, only *plan.Name,
) (tables []sizedTable, denied []string, err error) {
	var names []string
	if only != nil {
		names = []string{only.Text}
		_, err = findTable(ctx, e, *only)
	} else {
		names, err = e.Tables(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		var t sizedTable
		t.sizes, err = e.Sizes(ctx, name)
		if err == nil {
			t.Table, err = e.Describe(ctx, name)
		}
		switch {
		case err == nil:
			tables = append(tables, t)
		case only == nil && errors.Is(err, diag.TableNotFound): // someone has dropped it since it was listed
		case only == nil && errors.Is(err, fault.ErrDenied):
			denied = append(denied, name)
		default:
			return nil, nil, err
		}
	}
	return tables, denied, nil
}

func nameList(attributes []schema.Attribute) string {
	return strings.Join(schema.Names(attributes), ", ")
}

// Billing says how a table or an index is paid for.
func Billing(t schema.Throughput) string {
	if t.OnDemand() {
		return "on demand"
	}
	return fmt.Sprintf("provisioned (%d RCU, %d WCU)", t.Read, t.Write)
}

func listTables(tables []sizedTable) *report.Listing {
	l := report.NewListing(report.Grid, "table", "partition_key", "sort_key", "billing", "items", "bytes")
	for _, t := range tables {
		l.Add(
			report.Text("table", t.Name),
			report.Text("partition_key", nameList(t.Key.Partition())),
			report.Text("sort_key", nameList(t.Key.Sort())),
			report.Text("billing", Billing(t.Throughput)),
			report.Count("items", t.sizes[""].Items),
			report.Count("bytes", t.sizes[""].Bytes),
		)
	}
	return l
}

func listIndexes(tables []sizedTable) *report.Listing {
	l := report.NewListing(report.Grid,
		"table", "index", "kind", "partition_key", "sort_key", "projection", "status", "items", "bytes")
	for _, t := range tables {
		for _, ix := range t.Indexes {
			kind := "GSI"
			if ix.Local {
				kind = "LSI"
			}
			l.Add(
				report.Text("table", t.Name),
				report.Text("index", ix.Name),
				report.Text("kind", kind),
				report.Text("partition_key", nameList(ix.Key.Partition())),
				report.Text("sort_key", nameList(ix.Key.Sort())),
				report.Text("projection", ix.Projection.String()),
				report.Text("status", t.StateOf(&ix).Status.String()),
				report.Count("items", t.sizes[ix.Name].Items),
				report.Count("bytes", t.sizes[ix.Name].Bytes),
			)
		}
	}
	return l
}

// payers returns the table, as an index without a name, and then its indexes.
func payers(t *schema.Table) []schema.Index {
	return append([]schema.Index{{Local: true, Throughput: t.Throughput}}, t.Indexes...)
}

func listCapacity(e *engine.Engine, tables []sizedTable) *report.Listing {
	l := report.NewListing(report.Grid, "table", "index", "budget", "rcu", "wcu", "throttled")
	for _, t := range tables {
		for _, payer := range payers(t.Table) {
			used := e.Meter.Of(t.Name, payer.Name)
			budget := payer.Name
			if payer.Local {
				budget = t.Name
			}
			l.Add(
				report.Text("table", t.Name),
				report.Text("index", payer.Name),
				report.Text("budget", budget),
				report.Amount("rcu", used.Read),
				report.Amount("wcu", used.Write),
				report.Count("throttled", used.Throttled),
			)
		}
	}
	return l
}

func listCost(e *engine.Engine, prices capacity.Prices, tables []sizedTable) *report.Listing {
	l := report.NewListing(report.Grid,
		"table", "index", "stored_bytes", "storage_month", "throughput_month", "requests", "estimate")
	basis := prices.Region + ", " + prices.Date
	var monthly, soFar float64
	for _, t := range tables {
		for _, payer := range payers(t.Table) {
			stored := t.sizes[payer.Name].Stored()
			storage := prices.StorageMonth(stored)
			throughput := prices.ThroughputMonth(payer.Throughput.Read, payer.Throughput.Write)
			requests := 0.0 // provisioned throughput has paid for them
			if t.Throughput.OnDemand() {
				requests = prices.Requests(e.Meter.Of(t.Name, payer.Name))
			}
			monthly += storage + throughput
			soFar += requests
			l.Add(
				report.Text("table", t.Name),
				report.Text("index", payer.Name),
				report.Count("stored_bytes", stored),
				report.Rounded("storage_month", storage),
				report.Rounded("throughput_month", throughput),
				report.Rounded("requests", requests),
				report.Text("estimate", basis),
			)
		}
	}
	l.Message = fmt.Sprintf("an estimate in US dollars: %s a month, and %s for the requests so far",
		capacity.Dollars(monthly), capacity.Dollars(soFar))
	return l
}
