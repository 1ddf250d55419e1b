// Package advisor looks at schemas, data and a workload, and says which indexes to add, change or drop.
package advisor

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
)

// Evidence is what the advisor goes by.
type Evidence struct {
	Backend         backend.Backend
	Workload        Workload
	Meter           capacity.Meter
	Prices          capacity.Prices
	GSIQuota        int
	CollectionLimit int64
}

// Finding is one piece of advice.
type Finding struct{ Code, Table, Index, Text, Fix string }

// Advise returns the findings.
func Advise(context.Context, Evidence, *capacity.Usage) ([]Finding, error) {
	return nil, diag.New(diag.Unsupported, "ADVISE is not built yet")
}
