package page

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
)

// totals sums up the loads.
type totals struct {
	OnDemand, Provisioned, Storage float64
	Headroom                       float64 // the least, or 0 without traffic
	Longest                        float64 // the dollars of a full bar
}

func totalsOf(loads []Load) totals {
	var t totals
	for _, l := range loads {
		t.OnDemand += l.OnDemand
		t.Provisioned += l.Provisioned
		t.Storage += l.Storage
		t.Longest = max(t.Longest, l.OnDemand, l.Provisioned, l.Storage)
		if l.Headroom > 0 && (t.Headroom == 0 || l.Headroom < t.Headroom) {
			t.Headroom = l.Headroom
		}
	}
	return t
}

func dearestFirst(loads []Load) []Load {
	return slices.SortedStableFunc(slices.Values(loads), func(a, b Load) int {
		return cmp.Compare(b.OnDemand+b.Storage, a.OnDemand+a.Storage)
	})
}

// Hottest returns the keys that are drawn.
func (l Load) Hottest() []Heat { return first(maxKeys, l.Keys).Shown }

func (h Heat) reads() float64  { return h.RCU / capacity.PartitionReadUnits }
func (h Heat) writes() float64 { return h.WCU / capacity.PartitionWriteUnits }

// Used returns how much of a partition's throughput the key takes, up to 1.
func (h Heat) Used() float64 { return min(1, max(h.reads(), h.writes())) }

// Headroom returns how many times its traffic could grow.
func (h Heat) Headroom() float64 { return 1 / max(h.reads(), h.writes()) }

// Kind names what the key runs out of first.
func (h Heat) Kind() string {
	if h.reads() > h.writes() {
		return "reads"
	}
	return "writes"
}

// danger returns the style for a headroom.
func danger(headroom float64) string {
	switch {
	case headroom == 0 || headroom >= 2:
		return "safe"
	case headroom >= 1:
		return "tight"
	default:
		return "over"
	}
}
