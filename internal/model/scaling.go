package model

import (
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

const scalableTarget = "AWS::ApplicationAutoScaling::ScalableTarget"

func isScalableTarget(resource *node) bool {
	return resource.property("Type").textOrEmpty() == scalableTarget &&
		resource.property("Properties").property("ServiceNamespace").textOrEmpty() == "dynamodb"
}

// scalableTarget gives a table or an index the most that a resource lets auto scaling provision.
// The tables are given by each text that stands for one in a ResourceId.
func (r *reader) scalableTarget(resource *node, tables map[string]int) {
	r.leniently(resource, "resource "+resource.label(), "auto scaling", func() {
		if !r.created(resource) {
			return
		}
		properties := r.required(object, resource, "Properties")
		var id string
		r.template.withSymbols(func() { id = r.text(properties, "ResourceId") })
		name, index, _ := strings.Cut(strings.TrimPrefix(id, "table/"), "/index/")
		var limits *schema.Limits
		if i, ok := tables[name]; ok {
			limits = provisionedLimits(&r.model.Tables[i].Definition, index)
		}
		if limits == nil {
			r.warn(resource, "%s scales %s, which is no provisioned table or index here", resource.label(), brief(id))
			return
		}
		dimension, most := r.text(properties, "ScalableDimension"), r.units(properties, "MaxCapacity")
		switch {
		case r.fault != nil:
		case most < 1:
			r.fail(faultAt(properties.line, "MaxCapacity must be at least 1"))
		case strings.HasSuffix(dimension, ":ReadCapacityUnits"):
			limits.Scaled.Read = most
		case strings.HasSuffix(dimension, ":WriteCapacityUnits"):
			limits.Scaled.Write = most
		default:
			r.fail(faultAt(properties.line, "%s is no ScalableDimension of DynamoDB", brief(dimension)))
		}
	})
}

// provisionedLimits returns those of a global index or, if index is empty, of the table. It is nil if there is no
// such thing, or if that is on demand.
func provisionedLimits(table *schema.Definition, index string) *schema.Limits {
	if table.Throughput.OnDemand() {
		return nil
	}
	if index == "" {
		return &table.Options.Limits
	}
	for i := range table.Indexes {
		if ix := &table.Indexes[i]; ix.Name == index && !ix.Local {
			return &ix.Limits
		}
	}
	return nil
}

// scaledUnits returns fixed "Read" or "Write" capacity of a global table, or else the bounds of its auto scaling.
func (r *reader) scaledUnits(settings *node, use string) (least, most int64) {
	scaling := r.optional(object, settings, use+"CapacityAutoScalingSettings")
	defer r.warnUnread(settings)
	if scaling == nil {
		return r.units(settings, use+"CapacityUnits"), 0
	}
	least = r.units(scaling, "MinCapacity")
	r.lose("auto scaling")
	r.warn(scaling, "%s capacity is fixed at its MinCapacity, %d", strings.ToLower(use), least)
	most = r.mostUnits(scaling, "MaxCapacity")
	for _, name := range unvisited(scaling) {
		r.noteUnmodelled(scaling, scaling.member(name))
	}
	return least, most
}
