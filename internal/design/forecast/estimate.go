package forecast

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Estimate is what one pattern would do.
type Estimate struct {
	Pattern
	Access, Table, Index string
	Read, Returned       float64        // items, as means of a call
	Units                capacity.Units // a second, of tables and indexes together
	Tally                *Tally         // a second

	Records []workload.Record // of the calls that were sampled
	Changes []Change          // some of the items that they would change

	Calls      int     // how many were sampled
	Wanted     int     // how many were asked for
	Random     bool    // whether they differ; if not, one is enough
	Margin     float64 // the share of Units by which the true mean may differ, 19 times in 20
	Duplicates int     // the calls that failed because their key was taken
	Idle       int     // the other calls that paid for a write and changed nothing
}

// Change is an item before and after a write. Either is empty where there is none.
type Change struct {
	Table         string
	Before, After value.Item
	Rate          float64 // how many changes a second it stands for
}

const (
	maxChanges = 1000
	// Sampling a pattern ends early once it has handled maxItems, if it has made fewestCalls.
	maxItems    = 5_000_000
	fewestCalls = 5
)

// sampler gathers the calls of one pattern.
type sampler struct {
	Estimate
	tally   Tally
	changed int
	dollars []float64 // of each call, at list prices, which weigh reads against writes
	chooser *rand.Rand
}

func sample(ctx context.Context, e *engine.Engine, pattern Pattern, samples int, runner Runner) (Estimate, error) {
	// Each pattern has numbers of its own, so its figures do not rest on the others, or on what has been run.
	seed := e.Random.Seed()<<32 ^ uint64(crc32.ChecksumIEEE([]byte(pattern.Name)))
	s := &sampler{Estimate: Estimate{Pattern: pattern, Wanted: samples}, chooser: rand.New(rand.NewPCG(seed, 1))}
	rehearsal := e.Rehearsal(s)
	rehearsal.Random.Reseed(seed)
	call := runner(rehearsal, pattern.Statement)
	for s.wantsMore() {
		changedBefore := s.changed
		did, err := call(ctx)
		_, written := did.Units.Total()
		switch {
		case errors.Is(err, diag.DuplicateKey):
			s.Duplicates++
		case err != nil:
			return Estimate{}, blame(pattern, err)
		case written > 0 && s.changed == changedBefore:
			s.Idle++
		}
		s.add(did)
	}
	s.Records = rehearsal.Workload.Records()
	return s.finish(), nil
}

// blame leaves out the error's place, which is in the pattern and not in the statement that sampled it.
func blame(pattern Pattern, err error) error {
	blamed := *diag.From(err, diag.IO)
	blamed.Position = diag.Position{}
	blamed.Message = "pattern " + quote.Name(pattern.Name) + ": " + blamed.Message
	return &blamed
}

func (s *sampler) wantsMore() bool {
	if s.Calls == 0 {
		return true
	}
	withinBudget := s.Calls < fewestCalls || int(s.Read)+s.changed < maxItems
	return s.Random && s.Calls < s.Wanted && withinBudget
}

func (s *sampler) Charged(charge backend.Charge) { s.tally.Add(charge) }

// Changed keeps each change with the same chance.
func (s *sampler) Changed(table *schema.Table, before, after value.Item) {
	change := Change{Table: table.Name, Before: before, After: after}
	s.changed++
	if len(s.Changes) < maxChanges {
		s.Changes = append(s.Changes, change)
	} else if place := s.chooser.IntN(s.changed); place < maxChanges {
		s.Changes[place] = change
	}
}

func (s *sampler) add(did Call) {
	s.Calls++
	s.tally.EndCall()
	s.Access, s.Table, s.Index = did.Access, did.Table, did.Index
	s.Random = s.Random || did.Random
	s.Read += float64(did.Read)
	s.Returned += float64(did.Returned)
	read, write := did.Units.Total()
	s.Units.Read += read
	s.Units.Write += write
	s.dollars = append(s.dollars, capacity.ListPrices.Requests(capacity.Units{Read: read, Write: write}))
}

// finish turns the sums into means and rates.
func (s *sampler) finish() Estimate {
	calls := float64(s.Calls)
	s.Read /= calls
	s.Returned /= calls
	s.Units.Read *= s.Rate / calls
	s.Units.Write *= s.Rate / calls
	s.Margin = margin(s.dollars)
	if !s.Random {
		s.tally.makeCertain()
	}
	s.Tally = &Tally{}
	s.Tally.Merge(&s.tally, s.Rate/calls)
	for i := range s.Changes {
		s.Changes[i].Rate = s.Rate / calls * float64(s.changed) / float64(len(s.Changes))
	}
	return s.Estimate
}

// margin returns two standard errors of the mean, as a share of it.
func margin(amounts []float64) float64 {
	count := float64(len(amounts))
	var mean, squares float64
	for _, amount := range amounts {
		mean += amount / count
	}
	if count < 2 || mean == 0 {
		return 0
	}
	for _, amount := range amounts {
		squares += (amount - mean) * (amount - mean)
	}
	return 2 * math.Sqrt(squares/(count-1)/count) / mean
}

// Caveats says what a reader of the figures should know.
func (e *Estimate) Caveats() (caveats []string) {
	const widestMargin, idleShare = 0.1, 0.5
	say := func(format string, args ...any) {
		caveats = append(caveats, "pattern "+quote.Name(e.Name)+" "+fmt.Sprintf(format, args...))
	}
	if e.Access == string(access.Scan) {
		say("is a scan, so its cost grows with the table")
	}
	if e.Random && e.Calls < e.Wanted {
		say("handles so many items that only %d calls were sampled", e.Calls)
	}
	if e.Margin > widestMargin {
		say("costs far more for some values than for others, so its units are sure only to within %.0f%%; raise the setting samples", 100*e.Margin)
	}
	if e.Duplicates > 0 {
		say("met a key that is taken in %d of %s, priced as failures; for new items, draw a key with uuid()", e.Duplicates, quote.Count(e.Calls, "call"))
	}
	if float64(e.Idle) > idleShare*float64(e.Calls) {
		say("changed nothing in %d of %s, so no index write is priced for those", e.Idle, quote.Count(e.Calls, "call"))
	}
	if e.Read == 0 && e.Units.Write == 0 && e.Units.Read > 0 {
		say("found no item in %s, so it is priced at the least that a read costs; check its key, or load items", quote.Count(e.Calls, "call"))
	}
	return caveats
}
