package backend

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Charge is what a request spends on one partition of a table or an index.
type Charge struct {
	Table       *schema.Table
	Index       *schema.Index // nil for the table
	Partition   value.Value   // as PartitionValue gives it; missing for a scan, which reads them all
	Read, Write float64
	Growth      int64 // in stored bytes
}

// PartitionValue returns the values of a partition key as one: a list, if there are several.
func PartitionValue(key []value.Value) value.Value {
	if len(key) == 1 {
		return key[0]
	}
	return value.List(key...)
}
