package hazard_test

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

var things = &schema.Table{Definition: schema.Definition{
	Name: "things",
	Key:  schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindNumber}}, Partitions: 1},
}}

func thing(id, count int) value.Item {
	return value.NewItem(
		value.Attribute{Name: "id", Value: value.Int(int64(id))},
		value.Attribute{Name: "count", Value: value.Int(int64(count))},
	)
}

func request(shape, id int) hazard.Request {
	return hazard.Request{
		ID: strconv.Itoa(shape), Table: "table" + strconv.Itoa(id), Writes: true,
		Statement: func() string { return "a statement" },
		Targets:   []hazard.Target{hazard.TargetOf(things, thing(id, 0), true)}, Whole: hazard.WholeOf(thing(id, 0)),
	}
}

func settings(kinds backend.Faults, pace backend.FaultPace) *backend.FaultSettings {
	s := backend.DefaultSimulation.Faults
	s.Kinds, s.Pace = kinds, pace
	return &s
}

// send reports whether a request was struck by the one fault that is set.
func send(l *hazard.Log, r hazard.Request, s *backend.FaultSettings, fails bool) bool {
	e := l.Begin(r, s, rand.NewPCG(0, 0))
	struck := e.Drew(s.Kinds)
	if struck {
		e.Strike(s.Kinds, e.Targets...)
	}
	l.End(e, fails)
	return struck
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each request has a shape, a table and an item of its own, shows a bug, fails, and if struck is never sent again.
func TestAMillionRequestsKeepMemoryFlat(t *testing.T) {
	const requests, most = 1_000_000, 8 << 20
	l, start, peak := new(hazard.Log), heapInUse(), int64(0)
	paces := []backend.FaultPace{backend.Gentle, backend.Always}
	for id := range requests {
		r := request(id, id)
		send(l, r, settings(backend.Unprocessed, paces[id%2]), true)
		read := l.Deliver(things, thing(id, 1), time.Unix(1, 0))
		write := &backend.Write{Verb: backend.Put, Table: things, Item: thing(id, 2)}
		l.Judge(hazard.Written{Write: write, Old: read, New: write.Item},
			func() time.Time { return time.Unix(1, 0) }, func() hazard.Request { return r })
		if (id+1)%(requests/20) == 0 {
			peak = max(peak, heapInUse()-start)
		}
	}
	if t.Logf("the log took at most %d KB", peak>>10); peak > most {
		t.Fail()
	}
	if shapes, complete := l.Shapes(); complete || l.Struck() < requests/2 || len(l.Findings()) < len(shapes) {
		t.Errorf("%d shapes, %d strikes and %d findings", len(shapes), l.Struck(), len(l.Findings()))
	}
}

func TestWithNoFaultNothingIsAllocatedOrAttended(t *testing.T) {
	l, before, after, other := new(hazard.Log), thing(1, 1), thing(1, 2), thing(2, 0)
	write := &backend.Write{Verb: backend.Put, Table: things, Item: after}
	allocations := testing.AllocsPerRun(100, func() {
		l.Judge(hazard.Written{Write: write, Old: before, New: after}, nil, nil)
		l.Deliver(things, other, time.Time{})
	})
	if allocations != 0 || l.Attends(settings(0, backend.Always)) {
		t.Errorf("a write and a read take %v allocations, or must be attended", allocations)
	}
}

func TestAGentleFaultSparesRetriesAndGrowsRare(t *testing.T) {
	l, gentle, strikes := new(hazard.Log), settings(backend.Conflict, backend.Gentle), 0
	for id := range 10_000 {
		if !send(l, request(0, id), gentle, false) {
			continue
		}
		if strikes++; send(l, request(0, id), gentle, false) {
			t.Fatalf("the retry of request %d was struck", id)
		}
	}
	if strikes < 16 || strikes > 30 {
		t.Errorf("%d of 10,000 requests were struck", strikes)
	}
}

func TestAGentleFaultStrikesASharedItemOnlyTwiceInARow(t *testing.T) {
	l, gentle, strikes := new(hazard.Log), settings(backend.Conflict, backend.Gentle), 0
	for range 10 {
		if send(l, request(0, 1), gentle, false) {
			strikes++
		}
	}
	send(l, request(1, 1), settings(0, backend.Gentle), false) // as the next test's set-up
	if again := send(l, request(0, 1), gentle, false); strikes != 2 || !again {
		t.Errorf("%d strikes, and after another shape %v", strikes, again)
	}
}

// Requests of another shape keep naming the item, so only its words tell that a transaction has come before.
func TestAGentleConflictSparesAResentRequestInACrowd(t *testing.T) {
	l, gentle := new(hazard.Log), settings(backend.Conflict, backend.Gentle)
	mine, other := request(0, 1), request(1, 1)
	other.Whole++
	first := send(l, mine, gentle, true)
	send(l, other, gentle, false)
	if again := send(l, mine, gentle, false); !first || again {
		t.Errorf("struck at first: %v, and when sent again: %v", first, again)
	}
}

func TestAGentleFaultLeavesAnSDKItsRetryTokens(t *testing.T) {
	for _, retriesFail := range []bool{false, true} {
		l, gentle := new(hazard.Log), settings(backend.LostReply, backend.Gentle)
		tokens, strikes := 500, 0
		for id := range 300 {
			if !send(l, request(id, id), gentle, false) {
				tokens = min(500, tokens+1)
				continue
			}
			send(l, request(id, id), gentle, retriesFail)
			if strikes++; retriesFail {
				tokens -= 14
			}
			if tokens < 0 {
				t.Fatalf("the client had no tokens for retry %d", strikes)
			}
		}
		if !retriesFail && strikes != 300 {
			t.Errorf("only %d of 300 shapes were struck, though every retry succeeded", strikes)
		}
	}
}

func TestAWriteAfterAResetOwesNothingToAReadBeforeIt(t *testing.T) {
	for want, between := range []func(*hazard.Log){(*hazard.Log).ForgetReads, func(*hazard.Log) {}} {
		l, now := new(hazard.Log), time.Unix(1, 0)
		read := l.Deliver(things, thing(1, 1), now)
		between(l)
		write := &backend.Write{Verb: backend.Put, Table: things, Item: thing(1, 2)}
		l.Judge(hazard.Written{Write: write, Old: read, New: write.Item},
			func() time.Time { return now }, func() hazard.Request { return request(1, 1) })
		if got := len(l.Findings()); got != want {
			t.Errorf("got %d findings, want %d", got, want)
		}
	}
}
