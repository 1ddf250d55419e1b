package dynamo

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/capacity"
)

// byIndex makes the service report a request's units for the table and for each index.
const byIndex = types.ReturnConsumedCapacityIndexes

// account is where a request's units go. The zero account is for requests that cost none.
type account struct {
	usage *capacity.Usage
	table string
	index string // the one being read
}

func (a account) read(reports ...*types.ConsumedCapacity) {
	a.charge(reports, func(amount float64) capacity.Units { return capacity.Units{Read: amount} })
}

func (a account) wrote(reports ...*types.ConsumedCapacity) {
	a.charge(reports, func(amount float64) capacity.Units { return capacity.Units{Write: amount} })
}

func (a account) charge(reports []*types.ConsumedCapacity, unitsOf func(float64) capacity.Units) {
	for _, report := range reports {
		if report == nil {
			continue
		}
		add := func(index string, amount *float64) {
			if units := unitsOf(aws.ToFloat64(amount)); units != (capacity.Units{}) {
				units.Table, units.Index = aws.ToString(report.TableName), index
				a.usage.Add(units)
			}
		}
		switch {
		case report.Table != nil:
			add("", report.Table.CapacityUnits)
		case len(report.LocalSecondaryIndexes)+len(report.GlobalSecondaryIndexes) == 0:
			add(a.index, report.CapacityUnits) // a server that gives only the total
		}
		for _, indexes := range []map[string]types.Capacity{report.LocalSecondaryIndexes, report.GlobalSecondaryIndexes} {
			for _, name := range slices.Sorted(maps.Keys(indexes)) {
				add(name, indexes[name].CapacityUnits)
			}
		}
	}
}

func pointers(reports []types.ConsumedCapacity) []*types.ConsumedCapacity {
	list := make([]*types.ConsumedCapacity, len(reports))
	for i := range reports {
		list[i] = &reports[i]
	}
	return list
}

// throttled counts a refusal, against the index that the service blames, if it names one.
func (a account) throttled(err error) {
	if a.usage == nil {
		return
	}
	if reasons := throttlingReasons(err); len(reasons) > 0 {
		_, a.index, _ = strings.Cut(aws.ToString(reasons[0].Resource), "/index/")
	}
	a.usage.Add(capacity.Units{Table: a.table, Index: a.index, Throttled: 1})
}
