package tables

import (
	"cmp"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
)

// creation is a CreateTable request.
type creation struct {
	form    awsform.Table
	globals []globalRequest
	limits  limitsRequest
	options schema.Options
}

func readCreation(request api.Object) *creation {
	refuseUnsupported(request)
	request.Require("AttributeDefinitions")
	r := &creation{
		form: awsform.Table{
			TableName:             request.TableName(),
			AttributeDefinitions:  readAttributes(request),
			BillingMode:           readBillingMode(request),
			ProvisionedThroughput: readThroughput(request),
			KeySchema:             readKey(request, maxTableKey),
		},
		limits: readLimits(request),
		options: schema.Options{
			Stream:             readStream(request),
			Tags:               readTags(request),
			DeletionProtection: request.Bool("DeletionProtectionEnabled"),
			Class:              readClass(request),
			Encryption:         readEncryption(request),
			Policy:             readPolicy(request, "ResourcePolicy"),
		},
	}
	for _, o := range readIndexList(request, "LocalSecondaryIndexes") {
		r.form.LocalSecondaryIndexes = append(r.form.LocalSecondaryIndexes, readIndex(o, maxTableKey))
	}
	for _, o := range readIndexList(request, "GlobalSecondaryIndexes") {
		global := readGlobal(o)
		r.globals = append(r.globals, global)
		r.form.GlobalSecondaryIndexes = append(r.form.GlobalSecondaryIndexes, global.Index)
	}
	return r
}

func readIndexList(request api.Object, member string) []api.Object {
	indexes := request.Objects(member)
	if request.Has(member) && len(indexes) == 0 {
		request.Refuse(api.InvalidParameter("List of %s is empty", member))
	}
	return indexes
}

func (r *creation) checkBilling() error {
	switch onDemand, given := r.form.BillingMode == awsform.PayPerRequest, r.form.ProvisionedThroughput != nil; {
	case onDemand && given:
		return errTableOnDemand
	case !onDemand && !given:
		return api.InvalidParameter("ReadCapacityUnits and WriteCapacityUnits must both be specified when " +
			"BillingMode is PROVISIONED")
	}
	return nil
}

// checkKeys refuses what the request gets wrong in ways that its definition does not show.
func (r *creation) checkKeys(definition *schema.Table) error {
	attributes := definition.Attributes
	if len(r.form.KeySchema) > len(attributes) {
		return api.Validation("Invalid KeySchema: Some index key attribute have no definition")
	}
	err := cmp.Or(checkKeyDefined(r.form.KeySchema, attributes), checkKeyOrder(r.form.KeySchema))
	for _, local := range r.form.LocalSecondaryIndexes {
		err = cmp.Or(err, checkKeyDefined(local.KeySchema, attributes), checkKeyOrder(local.KeySchema))
	}
	for _, global := range r.globals {
		err = cmp.Or(err, global.check(attributes, definition.Throughput))
	}
	return err
}

func checkAllUsed(table *schema.Table) error {
	used := table.KeyAttributes()
	switch {
	case len(used) == len(table.Attributes):
		return nil
	case len(table.Indexes) == 0:
		return api.InvalidParameter("Number of attributes in KeySchema does not exactly match number of attributes " +
			"defined in AttributeDefinitions")
	}
	return api.InvalidParameter("Some AttributeDefinitions are not used. AttributeDefinitions: %s, keys used: %s",
		listNames(table.Attributes), listNames(used))
}

// definition returns the table that is asked for, if it keeps every rule.
func (r *creation) definition() (*schema.Table, error) {
	definition := &schema.Table{Definition: r.form.Definition()}
	definition.Options = r.options
	if err := cmp.Or(r.checkBilling(), r.checkKeys(definition)); err != nil {
		return nil, err
	}
	table, err := definition.Checked()
	if err != nil {
		return nil, err
	}
	err = cmp.Or(checkAllUsed(table), r.limits.applyTo(&table.Options.Limits, "", table.Throughput))
	for _, global := range r.globals {
		ix := table.Index(global.IndexName)
		err = cmp.Or(err, global.limits.applyTo(&ix.Limits, ix.Name, ix.Throughput))
	}
	return table, err
}

func createTable(c *api.Call) (any, error) {
	if !c.Body.Has("TableName") {
		return nil, api.Validation("The parameter 'TableName' is required but was not present in the request")
	}
	request := readCreation(c.Body)
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	c.Table = request.form.TableName
	table, err := request.definition()
	if err != nil {
		return nil, err
	}
	if err := c.Engine.CreateTable(c.Context, table); err != nil {
		return nil, err
	}
	description, err := named(table.Name).describe(c)
	if err != nil {
		return nil, err
	}
	description.setStatus(creating)
	return changeReply{description}, nil
}
