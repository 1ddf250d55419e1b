package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// addHeadroom works out how far each load can grow. The bills are those of the patterns, in their order.
func addHeadroom(loads []Load, model *cost.Model, patterns []*workload.Pattern, bills []*cost.Bill) {
	for i := range loads {
		load := &loads[i]
		if load.Index != nil && load.Index.Local {
			table := &loads[0]
			load.Hottest, load.Spent = table.Hottest, table.Spent
			load.Headroom, load.LimitedBy, load.Heaviest = table.Headroom, table.LimitedBy, table.Heaviest
			continue
		}
		load.Hottest, load.Spent = hottest(load.unitsByKey(model, bills)), load.spentBy(bills)
		load.findLimit()
		load.Heaviest = load.heaviest(patterns, bills)
	}
}

// bears reports whether a charge falls on the partitions and the budget of a table or a global index.
func (l *Load) bears(charge cost.Charge) bool {
	ix := l.Table.Index(charge.Index)
	return ix == l.Index || l.Index == nil && ix.Local
}

func (l *Load) spentBy(bills []*cost.Bill) (spent capacity.Units) {
	for charge := range chargesOf(bills) {
		if l.bears(charge) {
			spent.Read += charge.Read
			spent.Write += charge.Write
		}
	}
	return spent
}

// findLimit finds the limit that growing rates meet first.
func (l *Load) findLimit() {
	l.Headroom = MaxHeadroom
	meet := func(limit Limit, headroom float64) {
		if l.LimitedBy == "" && !math.IsInf(headroom, 1) || headroom < l.Headroom {
			l.Headroom, l.LimitedBy = min(headroom, MaxHeadroom), limit
		}
	}
	if len(l.Hottest) > 0 {
		meet(Partition, l.Hottest[0].Headroom)
	}
	provisioned, limits := l.Table.Throughput, l.Table.Options.Limits
	if l.Index != nil {
		provisioned, limits = l.Index.Throughput, l.Index.Limits
	}
	provisioned = limits.Reach(provisioned)
	meet(Provisioned, l.roomIn(provisioned))
	meet(Maximum, l.roomIn(limits.Maximum))
	// Whoever has provisioned more than the quota has had it raised.
	meet(Quota, l.roomIn(schema.Throughput{
		Read: max(capacity.TableQuota, provisioned.Read), Write: max(capacity.TableQuota, provisioned.Write),
	}))
}

// roomIn returns how many times the load fits in a budget. A part of that which is not set is no limit.
func (l *Load) roomIn(budget schema.Throughput) float64 {
	room := math.Inf(1)
	if budget.Read > 0 {
		room = float64(budget.Read) / l.Spent.Read
	}
	if budget.Write > 0 {
		room = min(room, float64(budget.Write)/l.Spent.Write)
	}
	return room
}

// heaviest names the pattern that spends most on the hottest key or, if that is not the limit, in all.
func (l *Load) heaviest(patterns []*workload.Pattern, bills []*cost.Bill) (name string) {
	most := 0.0
	for i, bill := range bills {
		weight := 0.0
		for _, charge := range bill.Charges {
			switch {
			case !l.bears(charge):
			case l.LimitedBy == Partition:
				units := charge.On(l.Hottest[0].Key)
				weight += (units.Read+charge.Spread*l.Hottest[0].Share)/capacity.PartitionReadUnits +
					units.Write/capacity.PartitionWriteUnits
			default:
				weight += charge.Read + charge.Write
			}
		}
		if weight > most {
			name, most = patterns[i].Name, weight
		}
	}
	return name
}

// unitsByKey adds up the traffic on each partition of a table or a global index.
// Of a scan, only the largest partition's part is listed, and spread is the read units of the rest.
func (l *Load) unitsByKey(model *cost.Model, bills []*cost.Bill) (keys map[value.Value]cost.KeyUnits, spread float64) {
	most := 0
	for charge := range chargesOf(bills) {
		if l.bears(charge) {
			most += len(charge.Keys)
		}
	}
	keys = make(map[value.Value]cost.KeyUnits, most)
	for charge := range chargesOf(bills) {
		if !l.bears(charge) {
			continue
		}
		spread += charge.Spread
		for _, part := range charge.Keys {
			keys[part.Key] = keys[part.Key].Plus(part.KeyUnits)
		}
	}
	if spread > 0 && l.Size.Items > 0 {
		largest := model.Largest(l.Index)
		scanned := cost.KeyUnits{Read: spread * min(1, largest.Items/l.Size.Items), Draws: cost.Certain}
		keys[largest.Key] = keys[largest.Key].Plus(scanned)
		spread -= scanned.Read
	}
	return keys, spread
}

func hottest(units map[value.Value]cost.KeyUnits, spread float64) []HotKey {
	var all cost.KeyUnits
	all.Read = spread
	var keys []HotKey
	for key, u := range units {
		headroom := min(capacity.PartitionReadUnits/u.Read, capacity.PartitionWriteUnits/u.Write)
		next := HotKey{Key: key, KeyUnits: u, Headroom: headroom}
		if len(keys) < hottestKept || compareHeat(next, keys[hottestKept-1]) < 0 {
			at, _ := slices.BinarySearchFunc(keys, next, compareHeat)
			keys = slices.Insert(keys[:min(len(keys), hottestKept-1)], at, next)
		}
		all = all.Plus(u)
	}
	for i := range keys {
		key := &keys[i]
		key.Headroom = min(key.Headroom, MaxHeadroom)
		key.Share = key.Write / all.Write
		if key.Read/capacity.PartitionReadUnits > key.Write/capacity.PartitionWriteUnits {
			key.Share = key.Read / all.Read
		}
	}
	return keys
}

// compareHeat puts first the key with less headroom.
func compareHeat(a, b HotKey) int {
	const roundingError = 1e-9 // sums in another order differ in their last digits
	if math.Abs(a.Headroom-b.Headroom) > roundingError*min(a.Headroom, b.Headroom) {
		return cmp.Compare(a.Headroom, b.Headroom)
	}
	return value.Compare(a.Key, b.Key)
}

// ApartFromPartitions returns the load with the headroom that it would have if no one partition had a limit.
func (l *Load) ApartFromPartitions() Load {
	apart := *l
	if l.Table != nil {
		apart.Hottest, apart.LimitedBy = nil, ""
		apart.findLimit()
	}
	return apart
}
