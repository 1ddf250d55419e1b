package tables

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

// update is an UpdateTable request. What it leaves alone is nil or empty.
type update struct {
	target
	attributes  []schema.Attribute
	billingMode string
	rateChange

	stream     *schema.StreamView
	class      *string
	encryption *string
	protection *bool

	create  *globalRequest
	drop    string
	indexes []rateChange
}

// rateChange is what an update asks of the rates of a table or, if it names one, a global index.
type rateChange struct {
	index      string
	throughput *awsform.Throughput
	limits     limitsRequest
}

// ifGiven returns nil unless the request has the member.
func ifGiven[T any](request api.Object, member string, v T) *T {
	if !request.Has(member) {
		return nil
	}
	return &v
}

func readUpdate(request api.Object) *update {
	refuseUnsupported(request)
	u := &update{
		target:      named(request.TableName()),
		attributes:  awsform.Attributes(readAttributes(request)),
		billingMode: readBillingMode(request),
		rateChange:  rateChange{throughput: readThroughput(request), limits: readLimits(request)},
		stream:      ifGiven(request, "StreamSpecification", readStream(request)),
		class:       ifGiven(request, "TableClass", readClass(request)),
		encryption:  ifGiven(request, "SSESpecification", readEncryption(request)),
		protection:  ifGiven(request, "DeletionProtectionEnabled", request.Bool("DeletionProtectionEnabled")),
	}
	for _, o := range request.Objects("GlobalSecondaryIndexUpdates") {
		u.readIndexAction(o)
	}
	request.Refuse(u.checkCombination(request))
	return u
}

var errOneIndexAtOnce = api.Errorf(api.LimitExceeded, "Subscriber limit exceeded: "+
	"Only 1 online index can be created or deleted simultaneously per table")

func (u *update) readIndexAction(action api.Object) {
	if len(given(action, "Create", "Update", "Delete")) != 1 {
		action.Refuse(api.InvalidParameter("One of GlobalSecondaryIndexUpdate.Update, " +
			"GlobalSecondaryIndexUpdate.Create, GlobalSecondaryIndexUpdate.Delete must not be null"))
		return
	}
	if u.changesIndexSet() && !action.Has("Update") {
		action.Refuse(errOneIndexAtOnce)
	}
	switch {
	case action.Has("Create"):
		u.create = new(readGlobal(action.Object("Create")))
	case action.Has("Delete"):
		o := action.Object("Delete")
		o.Require("IndexName")
		u.drop = o.Name("IndexName")
	default:
		u.readIndexUpdate(action.Object("Update"))
	}
}

func (u *update) readIndexUpdate(o api.Object) {
	o.Require("IndexName")
	change := rateChange{o.Name("IndexName"), readThroughput(o), readLimits(o)}
	if change == (rateChange{index: change.index}) {
		o.Refuse(api.InvalidParameter("One of ProvisionedThroughput, OnDemandThroughput or WarmThroughput must be "+
			"specified for index: %s", change.index))
	}
	if u.indexChange(change.index) != nil {
		o.Refuse(api.InvalidParameter("Only one global secondary index update per index is allowed "+
			"simultaneously. Index: %s", change.index))
	}
	u.indexes = append(u.indexes, change)
}

// indexChange returns what is asked of the named index, or nil.
func (u *update) indexChange(name string) *rateChange {
	if i := slices.IndexFunc(u.indexes, func(r rateChange) bool { return r.index == name }); i >= 0 {
		return &u.indexes[i]
	}
	return nil
}

func (u *update) changesIndexSet() bool { return u.create != nil || u.drop != "" }

// given returns those of the members that an object has.
func given(o api.Object, members ...string) []string {
	return slices.DeleteFunc(members, func(member string) bool { return !o.Has(member) })
}

// soleChanges are the members that must stand alone, with their names in the message that says so.
var soleChanges = map[string]string{
	"SSESpecification":          "Server-Side Encryption",
	"TableClass":                "TableClass",
	"DeletionProtectionEnabled": "DeletionProtection",
	"WarmThroughput":            "WarmThroughput",
}

var (
	errIndexWithRates  = api.Validation("You cannot create or delete index while updating table IOPS")
	errStreamWithRates = api.Validation("You cannot modify stream status while updating table IOPS")
)

// checkCombination refuses changes that the service does not make together.
func (u *update) checkCombination(request api.Object) error {
	changes := given(request, "SSESpecification", "TableClass", "DeletionProtectionEnabled", "WarmThroughput",
		"OnDemandThroughput", "BillingMode", "ProvisionedThroughput", "StreamSpecification")
	touchesIndexes := u.changesIndexSet() || u.indexes != nil
	if touchesIndexes {
		changes = append(changes, "GlobalSecondaryIndexUpdates")
	}
	changesRates := u.throughput != nil || u.indexes != nil
	switch {
	case len(changes) == 0:
		return api.Validation("At least one of ProvisionedThroughput, BillingMode, UpdateStreamEnabled, " +
			"GlobalSecondaryIndexUpdates or SSESpecification or ReplicaUpdates is required")
	case len(changes) > 1 && soleChanges[changes[0]] != "":
		return api.InvalidParameter("%s modification must be the only operation in the request",
			soleChanges[changes[0]])
	case u.billingMode == awsform.PayPerRequest && u.throughput != nil:
		return errTableOnDemand
	case request.Has("OnDemandThroughput") && (touchesIndexes || u.stream != nil):
		return api.InvalidParameter("OnDemandThroughput modification can be combined only with BillingMode")
	case u.changesIndexSet() && changesRates:
		return errIndexWithRates
	case u.changesIndexSet() && u.stream != nil:
		return api.Validation("You cannot create or delete index while changing stream status")
	case u.stream != nil && changesRates:
		return errStreamWithRates
	}
	return nil
}
