package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/text/quote"
)

// Limits that bound the work of checking and creating tables.
const (
	maxTables     = 500    // as many resources as a template may have
	maxCompared   = 10_000 // tables that are only compared, and never created
	maxAttributes = 500
	maxIndexes    = 100 // far above DynamoDB's quotas
)

// dialect is what the formats spell differently in a table.
type dialect struct {
	// key reads the key of a table or an index.
	key func(of *node) schema.Key
	// throughput reads what is provisioned for an index or, if index is nil, for the table.
	throughput func(of *node, index *schema.Index) schema.Throughput
	// throughputOptional is set if it is usual to leave throughput out.
	throughputOptional bool
	// replica is the first one of a global table.
	replica *node
	// scaled has the most that a global table lets auto scaling provision, once throughput has read that object.
	scaled map[*node]schema.Throughput
}

// table completes a definition that has its name and attributes, and checks it.
// It returns nil after a fault.
func (r *reader) table(n *node, definition schema.Definition, d dialect) *schema.Table {
	if len(definition.Attributes) > maxAttributes {
		r.fail(faultAt(n.line, "the table declares more than %d attributes", maxAttributes))
	}
	definition.Key = d.key(n)
	definition.Throughput = r.billing(n, &definition, d)
	definition.Options.Limits = schema.Limits{Warm: r.warmth(n, definition.Owner(nil).String()), Scaled: d.scaled[n]}
	table, err := schema.Build(definition)
	r.check(n, definition.Owner(nil).String(), err)

	locals, globals := r.objects(n, "LocalSecondaryIndexes"), r.objects(n, "GlobalSecondaryIndexes")
	if len(locals)+len(globals) > maxIndexes {
		r.fail(faultAt(n.line, "%s has more than %d indexes", definition.Owner(nil).String(), maxIndexes))
	}
	for i, entry := range slices.Concat(locals, globals) {
		if r.fault != nil {
			break
		}
		ix := schema.Index{Name: r.text(entry, "IndexName"), Local: i < len(locals)}
		table = r.withIndex(table, entry, ix, d)
	}
	if r.fault != nil {
		return nil
	}
	return r.withOptions(table, n, d.replica)
}

// check records a broken rule under the rule's own code.
func (r *reader) check(at *node, owner string, err error) {
	if err == nil || r.fault != nil {
		return
	}
	broken := *diag.From(err, diag.InvalidSchema)
	if !strings.Contains(broken.Message, owner) {
		broken.Message = fmt.Sprintf("%.300s: %s", owner, broken.Message)
	}
	r.fail(&fault{at.line, &broken})
}

// billing returns the table's throughput, which is zero if it is on demand.
func (r *reader) billing(n *node, table *schema.Definition, d dialect) schema.Throughput {
	stated := r.optional(scalar, n, "BillingMode")
	if summary := r.optional(object, n, "BillingModeSummary"); summary != nil {
		stated = r.optional(scalar, summary, "BillingMode")
	}
	mode := r.oneOf(stated, awsform.Provisioned, awsform.PayPerRequest)
	if mode == awsform.PayPerRequest {
		return schema.Throughput{}
	}
	throughput := d.throughput(n, nil)
	switch {
	case !throughput.OnDemand():
	case mode == awsform.Provisioned:
		r.fail(faultAt(stated.line, "%s is PROVISIONED, but has no capacity units", table.Owner(nil).String()).
			withHint("give it ReadCapacityUnits and WriteCapacityUnits, or the BillingMode PAY_PER_REQUEST"))
	case !d.throughputOptional:
		r.lose("the lack of a billing mode")
		r.flaw("the table has no billing mode and no capacity units")
		r.warn(n, "%s has no BillingMode and no capacity units, so it is on demand", table.Owner(nil).String())
	}
	return throughput
}

// capacityUnits reads an object's optional ProvisionedThroughput.
func (r *reader) capacityUnits(of *node, _ *schema.Index) schema.Throughput {
	units := r.optional(object, of, "ProvisionedThroughput")
	defer r.warnUnread(units)
	return schema.Throughput{Read: r.units(units, "ReadCapacityUnits"), Write: r.units(units, "WriteCapacityUnits")}
}

// withIndex reads the rest of an index that has its name and kind, and adds it to the table.
func (r *reader) withIndex(table *schema.Table, n *node, ix schema.Index, d dialect) *schema.Table {
	owner := table.Owner(&ix).String()
	if status := r.optional(scalar, n, "IndexStatus"); status != nil && status.text == string(schema.Deleting) {
		r.warn(n, "%s is being deleted, so it is left out", owner)
		return table
	}
	defer r.enterScope(ix.Name)()
	ix.Key = d.key(n)
	ix.Projection = r.projection(n, ix.Name, owner)
	switch {
	case ix.Local:
		ix.Throughput = r.capacityUnits(n, &ix) // for the schema to refuse
	case !table.Throughput.OnDemand():
		ix.Throughput = d.throughput(n, &ix)
		if ix.Throughput.OnDemand() && !d.throughputOptional {
			r.lose("the lack of an index's capacity")
			r.flaw("the index %s has no capacity units", brief(quote.Name(ix.Name)))
			r.warn(n, "%s has no capacity units, so it gets as many as its table", owner)
		}
	default:
		r.leniently(n, owner, "its maximum", func() { ix.Limits.Maximum = r.maximum(n, d.replica, &ix) })
	}
	if !ix.Local {
		ix.Limits.Warm, ix.Limits.Scaled = r.warmth(n, owner), d.scaled[n]
	}
	r.warnUnportable(n, ix.Name)
	r.warnIgnored(n, owner)
	if r.fault != nil {
		return nil
	}
	changed, err := table.WithIndex(ix)
	r.check(n, table.Owner(nil).String(), err)
	return changed
}

func (r *reader) projection(index *node, name, owner string) schema.Projection {
	n := r.required(object, index, "Projection")
	kind := r.oneOf(r.required(scalar, n, "ProjectionType"), awsform.ProjectAll, awsform.ProjectKeysOnly,
		awsform.ProjectInclude)
	var names []string
	for _, entry := range r.entries(scalar, r.optional(list, n, "NonKeyAttributes")) {
		names = append(names, entry.text)
	}
	r.warnUnread(n)
	switch {
	case kind == awsform.ProjectInclude && len(names) == 0:
		r.fail(faultAt(n.line, "%s projects INCLUDE, but has no NonKeyAttributes", owner).
			withHint("list some, or project KEYS_ONLY"))
	case kind != awsform.ProjectInclude && len(names) > 0:
		r.warn(n, "%s projects %s, so its NonKeyAttributes are ignored", owner, kind)
		r.flaw("the index %s projects %s, but lists attributes", brief(quote.Name(name)), kind)
		names = nil
	}
	return awsform.Projection{ProjectionType: kind, NonKeyAttributes: names}.Definition()
}

// add puts a table that was read from n into the model.
func (r *reader) add(n *node, table Table) {
	if r.fault != nil {
		return
	}
	name := table.Definition.Name
	owner := table.Definition.Owner(nil).String()
	most := maxTables
	if r.comparing {
		most = maxCompared
	}
	switch {
	case len(r.model.Tables) == most:
		r.fail(faultAt(n.line, "the file has more than %d tables", most))
	case r.names[name]:
		r.fail(faultAt(n.line, "%s is defined twice", owner))
	}
	r.names[name] = true
	r.warnUnportable(n, name)
	r.warnIgnored(n, owner)
	table.TTLOff, r.ttlOff = r.ttlOff, BySilence
	table.Flaws, r.flaws = r.flaws, nil
	r.model.Tables = append(r.model.Tables, table)
}

func (r *reader) warnUnportable(at *node, name string) {
	if hasSymbol := r.comparing && strings.Contains(name, "${"); !schema.Portable(name) && !hasSymbol {
		r.warn(at, "DynamoDB refuses the name %s: it takes %s", brief(quote.Name(name)), schema.PortableNames)
		if cmp.Or(at.property("TableName"), at.property("IndexName")) != nil { // or else it is only a logical id
			r.flaw("the name %s is not %s", brief(quote.Name(name)), schema.PortableNames)
		}
	}
}
