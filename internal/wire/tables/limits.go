package tables

import (
	"cmp"
	"math"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

// onDemandWarmth is what a new table or index on demand is ready for.
var onDemandWarmth = schema.Throughput{Read: 12_000, Write: 4_000}

// limitsRequest is the OnDemandThroughput and the WarmThroughput of a table or an index. A rate of 0 is not given.
type limitsRequest struct{ maximum, warm schema.Throughput }

func readLimits(owner api.Object) limitsRequest {
	maximum, warm := owner.Object("OnDemandThroughput"), owner.Object("WarmThroughput")
	r := limitsRequest{
		maximum: schema.Throughput{
			Read:  readMaximum(maximum, "MaxReadRequestUnits"),
			Write: readMaximum(maximum, "MaxWriteRequestUnits"),
		},
		warm: schema.Throughput{
			Read:  int64(warm.IntIn("ReadUnitsPerSecond", 1, math.MaxInt)),
			Write: int64(warm.IntIn("WriteUnitsPerSecond", 1, math.MaxInt)),
		},
	}
	if owner.Has("WarmThroughput") && r.warm == (schema.Throughput{}) {
		owner.Refuse(api.InvalidParameter("WarmThroughput must have at least one of ReadUnitsPerSecond or " +
			"WriteUnitsPerSecond specified"))
	}
	return r
}

func readMaximum(o api.Object, member string) int64 {
	units := int64(o.Int(member))
	if o.Has(member) && units != awsform.NoMaximum && (units < 1 || units > schema.MaxUnits) {
		o.Refuse(api.InvalidParameter("Requested %s for OnDemandThroughput for table is outside of valid range",
			member))
	}
	return units
}

// applyTo merges the request into the limits of a table or, if it is named, an index, which has that throughput.
func (r limitsRequest) applyTo(limits *schema.Limits, index string, throughput schema.Throughput) error {
	if r.maximum != (schema.Throughput{}) && !throughput.OnDemand() {
		member := "MaxReadRequestUnits"
		if r.maximum.Read == 0 {
			member = "MaxWriteRequestUnits"
		}
		return api.InvalidParameter("%s for OnDemandThroughput cannot be specified when the table BillingMode is "+
			"PROVISIONED", member)
	}
	warm := warmth(*limits, throughput)
	if r.warm.Read != 0 && r.warm.Read < warm.Read {
		return errCooling("ReadUnitsPerSecond", index)
	}
	if r.warm.Write != 0 && r.warm.Write < warm.Write {
		return errCooling("WriteUnitsPerSecond", index)
	}
	limits.Warm = greater(limits.Warm, r.warm)
	limits.Maximum.Read = max(0, cmp.Or(r.maximum.Read, limits.Maximum.Read))
	limits.Maximum.Write = max(0, cmp.Or(r.maximum.Write, limits.Maximum.Write))
	return nil
}

func errCooling(member, index string) error {
	owner := "table"
	if index != "" {
		owner = "index " + index
	}
	return api.InvalidParameter("Requested %s for WarmThroughput for %s is lower than current WarmThroughput, "+
		"decreasing WarmThroughput is not supported", member, owner)
}

// warmth returns the warm throughput of a table or an index.
func warmth(limits schema.Limits, throughput schema.Throughput) schema.Throughput {
	if throughput.OnDemand() {
		throughput = onDemandWarmth
	}
	return greater(limits.Warm, throughput)
}

// keepWarm remembers the warmth of an earlier throughput where the present one gives less, since warmth never falls.
func keepWarm(limits *schema.Limits, earlier, present schema.Throughput) {
	was, is := warmth(*limits, earlier), warmth(*limits, present)
	if was.Read > is.Read || was.Write > is.Write {
		limits.Warm = was
	}
}

func greater(a, b schema.Throughput) schema.Throughput {
	return schema.Throughput{Read: max(a.Read, b.Read), Write: max(a.Write, b.Write)}
}
