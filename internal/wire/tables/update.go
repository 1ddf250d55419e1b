package tables

import (
	"cmp"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

// updateTable makes one commit, so an update that is refused changes nothing.
// It can, because the making or dropping of an index is combined with no other change.
func updateTable(c *api.Call) (any, error) {
	u := readUpdate(c.Body)
	table, err := u.find(c)
	if err != nil {
		return nil, err
	}
	if err := u.checkState(table); err != nil {
		return nil, err
	}
	var description *tableDescription
	switch {
	case u.drop != "":
		description, err = u.dropIndex(c, table)
	case u.create != nil:
		description, err = u.createIndex(c, table)
	default:
		description, err = u.change(c)
	}
	if err != nil {
		return nil, u.explain(err)
	}
	u.showUnderWay(description)
	return changeReply{description}, nil
}

func (u *update) switchesBilling(table *schema.Table) bool {
	return u.billingMode != "" && u.billingMode != awsform.BillingModeOf(table.Throughput)
}

// checkState refuses what clashes with the table's billing mode or with a backfill.
func (u *update) checkState(table *schema.Table) error {
	switch busy := table.Backfilling(); {
	case u.changesIndexSet() && u.switchesBilling(table):
		return errIndexWithRates
	case u.stream != nil && u.switchesBilling(table):
		return errStreamWithRates
	case u.changesIndexSet() && busy != "" && busy != u.drop:
		return errOneIndexAtOnce
	}
	return nil
}

// dropIndex describes the table as it was, since the reply still lists the index.
func (u *update) dropIndex(c *api.Call, table *schema.Table) (*tableDescription, error) {
	c.Index = u.drop
	if _, err := globalIndex(table, u.drop); err != nil {
		return nil, err
	}
	description, err := describe(c, table)
	if err != nil {
		return nil, err
	}
	return description, c.Engine.DropIndex(c.Context, u.name, u.drop)
}

func (u *update) createIndex(c *api.Call, table *schema.Table) (*tableDescription, error) {
	c.Index = u.create.IndexName
	ix := u.create.Definition(u.attributes)
	if err := cmp.Or(
		u.create.check(u.attributes, table.Throughput),
		u.create.limits.applyTo(&ix.Limits, ix.Name, ix.Throughput),
	); err != nil {
		return nil, err
	}
	switch _, err := c.Engine.CreateIndex(c.Context, u.name, ix, &c.Usage); {
	case fault.Is(err, fault.IndexExists):
		return nil, api.Validation("Attempting to create an index which already exists")
	case fault.Is(err, fault.GlobalQuota):
		return nil, api.Errorf(api.LimitExceeded, "Subscriber limit exceeded: "+
			"Number of global secondary indexes exceeds per-table limit of %d", fault.Of(err).Limit)
	case err != nil:
		return nil, err
	}
	return u.describe(c)
}

func (u *update) change(c *api.Call) (*tableDescription, error) {
	err := u.alter(c, func(table *schema.Table) error { return cmp.Or(u.changeRates(table), u.changeOptions(table)) })
	if err != nil {
		return nil, err
	}
	return u.describe(c)
}

func (u *update) changeOptions(table *schema.Table) error {
	options := &table.Options
	switch {
	case u.class != nil:
		options.Class = *u.class
	case u.encryption != nil:
		options.Encryption = *u.encryption
	case u.protection != nil:
		options.DeletionProtection = *u.protection
	case u.stream == nil:
	case *u.stream != "" && options.Stream != "":
		return api.Validation("Table already has an enabled stream: TableName: %s", table.Name)
	case *u.stream == "" && options.Stream == "":
		return api.Validation("Table has no stream to disable: TableName: %s", table.Name)
	default:
		options.Stream = *u.stream
	}
	return nil
}

func (u *update) changeRates(table *schema.Table) error {
	before := *table
	changed, err := u.provision(table)
	if err != nil {
		return err
	}
	*table = *changed
	keepWarm(&table.Options.Limits, before.Throughput, table.Throughput)
	err = u.limits.applyTo(&table.Options.Limits, "", table.Throughput)
	for _, earlier := range before.GlobalIndexes() {
		ix := table.Index(earlier.Name)
		keepWarm(&ix.Limits, earlier.Throughput, ix.Throughput)
		if change := u.indexChange(ix.Name); change != nil {
			err = cmp.Or(err, change.limits.applyTo(&ix.Limits, ix.Name, ix.Throughput))
		}
	}
	return err
}

// provision returns the table with the billing mode and the units that are asked for.
func (u *update) provision(table *schema.Table) (*schema.Table, error) {
	if err := u.checkProvision(table); err != nil {
		return nil, err
	}
	var err error
	if u.throughput != nil || u.switchesBilling(table) {
		table, err = table.WithThroughput("", u.throughput.Definition())
	}
	for _, change := range u.indexes {
		if err == nil && change.throughput != nil {
			table, err = table.WithThroughput(change.index, change.throughput.Definition())
		}
	}
	return table, err
}

func (u *update) checkProvision(table *schema.Table) error {
	onDemand := cmp.Or(u.billingMode, awsform.BillingModeOf(table.Throughput)) == awsform.PayPerRequest
	switch units := table.Throughput; {
	case onDemand && u.throughput != nil:
		return errTableOnDemand
	case u.billingMode == awsform.Provisioned && u.throughput == nil && (units.OnDemand() || u.indexes == nil):
		return api.InvalidParameter("ProvisionedThroughput must be specified when BillingMode is PROVISIONED")
	case u.throughput != nil && u.throughput.Definition() == units && u.indexes == nil:
		return api.Validation("The provisioned throughput for the table will not change. "+
			"The requested value equals the current value. "+unchangedUnits,
			units.Read, units.Write)
	}
	for _, change := range u.indexes {
		switch ix, err := globalIndex(table, change.index); {
		case err != nil:
			return err
		case change.throughput == nil:
		case onDemand:
			return errIndexOnDemand(ix.Name)
		case change.throughput.Definition() == ix.Throughput:
			return api.Validation("The provisioned throughput for the index %[3]s will not change. "+
				"The requested value equals the current value. "+unchangedUnits,
				ix.Throughput.Read, ix.Throughput.Write, ix.Name)
		}
	}
	for _, ix := range table.GlobalIndexes() {
		change := u.indexChange(ix.Name)
		if !onDemand && ix.Throughput.OnDemand() && (change == nil || change.throughput == nil) {
			return errIndexUnprovisioned(ix.Name)
		}
	}
	return nil
}

const unchangedUnits = "Current ReadCapacityUnits provisioned: %[1]d. Requested ReadCapacityUnits: %[1]d. " +
	"Current WriteCapacityUnits provisioned: %[2]d. Requested WriteCapacityUnits: %[2]d. " +
	"Refer to the Amazon DynamoDB Developer Guide for current limits and how to request higher limits."

// showUnderWay makes a description say what the service's does while it works on the update.
func (u *update) showUnderWay(d *tableDescription) {
	if u.changesIndexSet() || u.billingMode != "" || u.throughput != nil || u.stream != nil || u.class != nil {
		d.TableStatus = updating
	}
	u.echoMaximums(&d.OnDemandThroughput)
	for i := range d.GlobalSecondaryIndexes {
		ix := &d.GlobalSecondaryIndexes[i]
		switch change := u.indexChange(ix.IndexName); {
		case change != nil:
			ix.IndexStatus = updating
			change.echoMaximums(&ix.OnDemandThroughput)
		case ix.IndexName == u.drop:
			ix.IndexStatus = deleting
		case u.create != nil && ix.IndexName == u.create.IndexName:
			ix.IndexStatus = creating
		}
	}
}

// echoMaximums shows a maximum that was removed as awsform.NoMaximum, which later descriptions leave out.
func (r *rateChange) echoMaximums(shown *maximums) {
	shown.MaxReadRequestUnits = cmp.Or(r.limits.maximum.Read, shown.MaxReadRequestUnits)
	shown.MaxWriteRequestUnits = cmp.Or(r.limits.maximum.Write, shown.MaxWriteRequestUnits)
}
