package capacity

import "math"

// Prices are in US dollars.
type Prices struct {
	Region, Date          string  // where and when they held
	Storage               float64 // for a GB a month
	ReadUnits, WriteUnits float64 // for a million, on demand
	RCUHour, WCUHour      float64 // provisioned
	Utilization           float64 // the share of provisioned throughput that a workload uses
}

// ListPrices are those of the Standard table class.
var ListPrices = Prices{
	Region: "us-east-1", Date: "2026",
	Storage: 0.25, ReadUnits: 0.125, WriteUnits: 0.625, RCUHour: 0.00013, WCUHour: 0.00065, Utilization: 0.7,
}

// AWS bills by these.
const (
	hoursInMonth = 730
	bytesInGB    = 1 << 30
)

// Stored returns the bytes that are billed for so many items of a total size.
func Stored(items, bytes int64) int64 { return bytes + items*StorageOverhead }

// StorageMonth prices stored bytes.
func (p Prices) StorageMonth(stored int64) float64 { return float64(stored) / bytesInGB * p.Storage }

// ThroughputMonth prices provisioned units a second.
func (p Prices) ThroughputMonth(read, write int64) float64 {
	return (float64(read)*p.RCUHour + float64(write)*p.WCUHour) * hoursInMonth
}

// Requests prices units used on demand.
func (p Prices) Requests(u Units) float64 { return (u.Read*p.ReadUnits + u.Write*p.WriteUnits) / 1e6 }

// OnDemandMonth prices units a second, used on demand.
func (p Prices) OnDemandMonth(perSecond Units) float64 {
	return p.Requests(perSecond) * hoursInMonth * 3600
}

// ProvisionedMonth prices the whole units of throughput of which so many a second are at most the share Utilization.
func (p Prices) ProvisionedMonth(perSecond Units) float64 {
	const roundingError = 1e-9
	bought := func(used float64) float64 { return math.Ceil(used / p.Utilization * (1 - roundingError)) }
	return (bought(perSecond.Read)*p.RCUHour + bought(perSecond.Write)*p.WCUHour) * hoursInMonth
}
