package items

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// reporting is what a request wants to be told besides its result.
type reporting struct {
	capacity    string
	collections bool
	byARN       bool // whether the request named its table so
}

func readReporting(request api.Object) reporting {
	return reporting{
		capacity:    request.Enum("ReturnConsumedCapacity", "INDEXES", "TOTAL", "NONE"),
		collections: request.Enum("ReturnItemCollectionMetrics", "SIZE", "NONE") == "SIZE",
		byARN:       strings.HasPrefix(request.Text("TableName"), "arn:"),
	}
}

type units struct {
	CapacityUnits      float64
	ReadCapacityUnits  float64 `json:",omitempty"`
	WriteCapacityUnits float64 `json:",omitempty"`
}

type consumedCapacity struct {
	TableName string
	units
	Table                  *units           `json:",omitempty"`
	LocalSecondaryIndexes  map[string]units `json:",omitempty"`
	GlobalSecondaryIndexes map[string]units `json:",omitempty"`
}

// unitsOf tells reads from writes only for a transaction, as the service does.
func unitsOf(c *api.Call, read, write float64) units {
	if strings.Contains(c.Operation, "Transact") {
		return units{CapacityUnits: read + write, ReadCapacityUnits: read, WriteCapacityUnits: write}
	}
	return units{CapacityUnits: read + write}
}

// consumed returns what the call has spent on a table, or nil if it has not asked.
func (r reporting) consumed(c *api.Call, table *schema.Table) *consumedCapacity {
	if r.capacity == "" || r.capacity == "NONE" {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(c.Usage), func(u capacity.Units) bool { return u.Table != table.Name })
	read, write := own.Total()
	report := &consumedCapacity{TableName: table.Name, units: unitsOf(c, read, write)}
	if r.byARN {
		report.TableName = c.ARN(table.Name, "")
	}
	if r.capacity == "TOTAL" {
		return report
	}
	report.Table = &units{}
	report.LocalSecondaryIndexes, report.GlobalSecondaryIndexes = map[string]units{}, map[string]units{}
	for _, u := range own {
		switch index, spent := table.Index(u.Index), unitsOf(c, u.Read, u.Write); {
		case u.Index == "":
			report.Table = &spent
		case spent.CapacityUnits == 0:
		case index != nil && index.Local:
			report.LocalSecondaryIndexes[u.Index] = spent
		default:
			report.GlobalSecondaryIndexes[u.Index] = spent
		}
	}
	return report
}

// addConsumed adds that to a reply, if the call has asked.
func (r reporting) addConsumed(c *api.Call, table *schema.Table, reply *api.Reply) {
	if consumed := r.consumed(c, table); consumed != nil {
		reply.Add("ConsumedCapacity", consumed)
	}
}

// consumedByAll is consumed for each of some tables, which may repeat.
func (r reporting) consumedByAll(c *api.Call, tables []*schema.Table) (reports []*consumedCapacity) {
	for i, table := range tables {
		first := slices.IndexFunc(tables, func(other *schema.Table) bool { return other.Name == table.Name })
		if first != i {
			continue
		}
		if report := r.consumed(c, table); report != nil {
			reports = append(reports, report)
		}
	}
	return reports
}

type collectionMetrics struct {
	ItemCollectionKey   api.Item
	SizeEstimateRangeGB [2]float64
}

// collection returns the size of a write's item collection, or nil if that was not asked for or there is none.
func (r reporting) collection(c *api.Call, write *backend.Write) *collectionMetrics {
	if !r.collections || len(write.Table.LocalIndexes()) == 0 {
		return nil
	}
	key := write.Table.Key.PartitionOf(write.Item)
	whole := float64(c.Engine.Simulator().CollectionSize(write.Table, write.Item) >> 30)
	return &collectionMetrics{api.Item(key), [2]float64{whole, whole + 1}}
}

// collectionsOf is collection for several writes, by table and with each collection once.
func (r reporting) collectionsOf(c *api.Call, writes []backend.Write) map[string][]collectionMetrics {
	byTable := map[string][]collectionMetrics{}
	for i := range writes {
		name := writes[i].Table.Name
		if metrics := r.collection(c, &writes[i]); metrics != nil && writes[i].Verb != backend.Check &&
			!slices.Contains(byTable[name], *metrics) {
			byTable[name] = append(byTable[name], *metrics)
		}
	}
	return byTable
}
