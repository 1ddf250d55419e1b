// Package advisor looks at schemas, data and a workload, and says which indexes to add, change or drop.
//
// Package search chooses the new indexes, and package forecast prices each change. The advisor holds
// them to what a live table allows, judges the indexes that it has, and words the findings.
package advisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// Evidence is what the advisor goes by.
type Evidence struct {
	*engine.Engine
	Over     forecast.Period    // during which the findings are priced
	Rated    *forecast.Workload // nil without patterns
	Progress func(table string) // is called now and then during the review of a table
}

// Finding is one piece of advice. The fixes are meant to be run in their order.
type Finding struct {
	Code         Code
	Table, Index string
	Text, Fix    string
	NetMonth     float64         // the dollars that following it saves at the patterns' rates, less those that it costs
	Edit         workload.Editor // if set, the fix ends with the patterns as this makes them read
}

// Code names a kind of finding. Codes never change; docs/design.md explains each.
type Code string

// The codes.
const (
	Scan               Code = "scan"
	WastefulRead       Code = "wasteful_read"
	ConsistentScan     Code = "consistent_scan"
	LSIFetch           Code = "lsi_fetch"
	LSINeverConsistent Code = "lsi_never_consistent"
	DuplicateIndex     Code = "duplicate_index"
	UnusedIndex        Code = "unused_index"
	GSIWriteCapacity   Code = "gsi_write_capacity"
	HotPartition       Code = "hot_partition"
	LargePartition     Code = "large_partition"
	Throttled          Code = "throttled"
	CollectionLimit    Code = "collection_limit"
)

// review is the advice on one table, in the making.
type review struct {
	*Evidence
	limits  backend.Simulation
	table   *schema.Table   // as it is, once its indexes are built
	fixed   *schema.Table   // as the fixes so far would leave it
	present *forecast.Table // the items as they are, with the patterns that use them
	items   *forecast.Table // the same, as the fixes so far would leave them
	partial bool            // whether those are only the start of a remote table
	today   *cost.Statistics
	queries []*query
	refused []*query        // those that cannot run on the table as it is
	wanted  map[string]bool // the indexes that findings tell a statement to name
	changes []cost.Change   // that the patterns make
	drafts  []*draft

	cutShort bool // whether a search had too many designs to try them all
	harmed   map[detour]bool
	guessed  []string // the attributes whose guess a finding has explained
}

// Advise returns the findings table by table or, with patterns, the largest saving first.
// Usage gets what a remote back end charged for the look at its data.
func Advise(ctx context.Context, evidence Evidence, usage *capacity.Usage) ([]Finding, error) {
	names, err := evidence.Tables(ctx)
	if err != nil {
		return nil, err
	}
	queries := evidence.queriesByTable()
	var byTable [][]Finding
	for _, name := range names {
		if evidence.IsRemote() && queries[name] == nil {
			continue // an account's other tables are someone else's workload
		}
		r := &review{Evidence: &evidence, limits: evidence.Simulation()}
		r.wanted, r.harmed = map[string]bool{}, map[detour]bool{}
		switch err := r.run(ctx, name, queries[name], usage); {
		case errors.Is(err, diag.TableNotFound): // another session has dropped it
		case err != nil:
			return nil, err
		default:
			byTable = append(byTable, r.findings(ctx))
		}
	}
	return interleave(byTable), ctx.Err() // a forecast that was stopped gives no figures
}

func (r *review) run(ctx context.Context, name string, queries []*query, usage *capacity.Usage) (err error) {
	// A fix that makes a new table takes over the options, and says so if they cannot be read.
	_, _ = r.Options(ctx, name)
	r.table, err = r.Describe(ctx, name)
	if err != nil {
		return err
	}
	r.table = onceBuilt(r.table)
	r.fixed = r.table
	if err := r.readItems(ctx, usage); err != nil {
		return err
	}
	for _, q := range queries {
		if r.settle(ctx, q, r.table) {
			q.spread = r.spread(q)
			r.queries = append(r.queries, q)
		} else {
			r.refused = append(r.refused, q)
		}
	}
	if err := r.addIndexes(ctx); err != nil {
		return err
	}
	r.reviewIndexes(ctx)
	r.reviewCollections(ctx)
	r.reviewBudgets(ctx)
	if r.IsRemote() {
		return ctx.Err() // DynamoDB does not say what each partition has spent
	}
	return r.reviewPartitions(ctx, usage)
}

// onceBuilt returns the table as it will be when the changes to its indexes are done.
func onceBuilt(table *schema.Table) *schema.Table {
	built := new(*table)
	for _, ix := range table.Indexes {
		state := table.StateOf(&ix)
		if state.Status == schema.Deleting {
			built = built.Without(ix.Name)
			continue
		}
		state.Status = schema.Active
		built.SetStateOf(ix.Name, state)
	}
	return built
}

// upkeep says what an index of a size costs.
func (r *review) upkeep(size cost.Size, throughput schema.Throughput) string {
	text := fmt.Sprintf(
		"%s of storage (%s a month)",
		capacity.RoughSize(int64(size.Stored())),
		capacity.Dollars(r.Over.Prices.StorageMonth(int64(size.Stored()))),
	)
	if !throughput.OnDemand() {
		text += fmt.Sprintf(
			" and its own throughput (%s a month)",
			capacity.Dollars(r.Over.Prices.ThroughputMonth(throughput.Read, throughput.Write)),
		)
	}
	return text
}

func units(n float64) string { return capacity.Decimal(capacity.Round(n)) }
