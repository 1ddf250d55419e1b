package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// This file reads the members that CreateTable and UpdateTable have in common.

const maxTableKey = 2 // elements in the key of a table or a local index

// refuseUnsupported names the members that would be untrue to accept and ignore.
func refuseUnsupported(request api.Object) {
	const oneRegion, noVectors = "it has one region, and so no global tables", "it has no vector indexes"
	for _, member := range [...]struct{ name, reason string }{
		{"ReplicaUpdates", oneRegion},
		{"MultiRegionConsistency", oneRegion},
		{"GlobalTableWitnessUpdates", oneRegion},
		{"GlobalTableSourceArn", oneRegion},
		{"GlobalTableSettingsReplicationMode", oneRegion},
		{"DisassociationProtectionEnabled", oneRegion},
		{"VectorIndexes", noVectors},
		{"VectorIndexUpdates", noVectors},
	} {
		if request.Has(member.name) {
			request.Refuse(api.Validation("keyql does not support %s: %s", member.name, member.reason))
		}
	}
}

func readAttributeName(o api.Object) string {
	o.Require("AttributeName")
	o.Length("AttributeName", 1, schema.MaxKeyNameSize)
	return o.Text("AttributeName")
}

func readAttributes(request api.Object) (definitions []awsform.AttributeDefinition) {
	seen := map[string]bool{}
	for _, o := range request.Objects("AttributeDefinitions") {
		name := readAttributeName(o)
		o.Require("AttributeType")
		if seen[name] {
			o.Refuse(api.Validation("Cannot have two attributes with the same name"))
		}
		seen[name] = true
		definitions = append(
			definitions,
			awsform.AttributeDefinition{AttributeName: name, AttributeType: o.Enum("AttributeType", "B", "N", "S")},
		)
	}
	return definitions
}

func readKey(owner api.Object, most int) (key []awsform.KeyElement) {
	owner.Require("KeySchema")
	var shown []string
	for _, o := range owner.Objects("KeySchema") {
		o.Require("KeyType")
		element := awsform.KeyElement{
			AttributeName: readAttributeName(o),
			KeyType:       o.Enum("KeyType", awsform.HashKey, awsform.RangeKey),
		}
		key = append(key, element)
		shown = append(shown, fmt.Sprintf("KeySchemaElement(attributeName=%.255s, keyType=%s)",
			element.AttributeName, element.KeyType))
	}
	if len(key) > most {
		owner.ViolateShowing(
			"KeySchema",
			fmt.Sprintf("[%.2048s]", strings.Join(shown, ", ")),
			fmt.Sprintf("Member must have length less than or equal to %d", most),
		)
	} else {
		owner.Length("KeySchema", 1, most)
	}
	return key
}

// checkKeyOrder refuses a key that does not list its partition attributes first.
func checkKeyOrder(key []awsform.KeyElement) error {
	if key[0].KeyType != awsform.HashKey {
		return api.Validation("Invalid KeySchema: The first KeySchemaElement is not a HASH key type")
	}
	if !slices.IsSortedFunc(key, func(a, b awsform.KeyElement) int { return strings.Compare(a.KeyType, b.KeyType) }) {
		return api.Validation("Invalid KeySchema: All HASH key types must precede RANGE key types")
	}
	return nil
}

// checkKeyDefined refuses a key with an attribute that the request gives no type.
func checkKeyDefined(key []awsform.KeyElement, attributes []schema.Attribute) error {
	keys := awsform.Key(key, attributes).Attributes
	if slices.ContainsFunc(keys, func(a schema.Attribute) bool { return a.Kind == value.KindMissing }) {
		return api.InvalidParameter("Some index key attributes are not defined in AttributeDefinitions. Keys: "+
			"%s, AttributeDefinitions: %s",
			listNames(keys), listNames(attributes))
	}
	return nil
}

func readProjection(index api.Object) awsform.Projection {
	index.Require("Projection")
	o := index.Object("Projection")
	o.Length("NonKeyAttributes", 1, schema.IncludeQuota)
	p := awsform.Projection{
		ProjectionType:   o.Enum("ProjectionType", awsform.ProjectAll, awsform.ProjectInclude, awsform.ProjectKeysOnly),
		NonKeyAttributes: o.Texts("NonKeyAttributes"),
	}
	switch includes := p.ProjectionType == awsform.ProjectInclude; {
	case p.ProjectionType == "":
		o.Refuse(api.InvalidParameter("Unknown ProjectionType: null"))
	case includes && p.NonKeyAttributes == nil:
		o.Refuse(api.InvalidParameter("ProjectionType is INCLUDE, but NonKeyAttributes is not specified"))
	case !includes && p.NonKeyAttributes != nil:
		o.Refuse(api.InvalidParameter("ProjectionType is %s, but NonKeyAttributes is specified", p.ProjectionType))
	}
	return p
}

func readIndex(o api.Object, keyLength int) awsform.Index {
	o.Require("IndexName")
	return awsform.Index{
		IndexName:  o.Name("IndexName"),
		KeySchema:  readKey(o, keyLength),
		Projection: readProjection(o),
	}
}

// globalRequest is a global index to make.
type globalRequest struct {
	awsform.Index
	limits limitsRequest
}

func readGlobal(o api.Object) globalRequest {
	g := globalRequest{readIndex(o, schema.MaxKeyLength), readLimits(o)}
	g.ProvisionedThroughput = readThroughput(o)
	return g
}

// check refuses what the request gets wrong in ways that a schema.Index cannot hold.
func (g *globalRequest) check(attributes []schema.Attribute, table schema.Throughput) error {
	if err := cmp.Or(checkKeyDefined(g.KeySchema, attributes), checkKeyOrder(g.KeySchema)); err != nil {
		return err
	}
	switch given := g.ProvisionedThroughput != nil; {
	case given && table.OnDemand():
		return errIndexOnDemand(g.IndexName)
	case !given && !table.OnDemand():
		return errIndexUnprovisioned(g.IndexName)
	}
	return nil
}

var errTableOnDemand = api.InvalidParameter("Neither ReadCapacityUnits nor WriteCapacityUnits can be specified when " +
	"BillingMode is PAY_PER_REQUEST")

func errIndexOnDemand(index string) error {
	return api.InvalidParameter("ProvisionedThroughput should not be specified for index: "+
		"%s when BillingMode is PAY_PER_REQUEST", index)
}

func errIndexUnprovisioned(index string) error {
	return api.InvalidParameter("ProvisionedThroughput must be specified for index: %s", index)
}

func readBillingMode(request api.Object) string {
	return request.Enum("BillingMode", awsform.Provisioned, awsform.PayPerRequest)
}

func readThroughput(owner api.Object) *awsform.Throughput {
	if !owner.Has("ProvisionedThroughput") {
		return nil
	}
	o := owner.Object("ProvisionedThroughput")
	o.Require("WriteCapacityUnits", "ReadCapacityUnits")
	return &awsform.Throughput{
		WriteCapacityUnits: int64(o.IntIn("WriteCapacityUnits", 1, math.MaxInt)),
		ReadCapacityUnits:  int64(o.IntIn("ReadCapacityUnits", 1, math.MaxInt)),
	}
}

// readStream returns the view that is asked for, which is empty for no stream.
func readStream(request api.Object) schema.StreamView {
	if !request.Has("StreamSpecification") {
		return ""
	}
	o := request.Object("StreamSpecification")
	o.Require("StreamEnabled")
	view := o.Enum(
		"StreamViewType",
		string(schema.OldImage),
		string(schema.KeysOnly),
		string(schema.NewAndOldImages),
		string(schema.NewImage),
	)
	switch on := o.Bool("StreamEnabled"); {
	case on && view == "":
		o.Refuse(api.InvalidParameter("If stream is being enabled, then stream view type is required"))
	case !on && view != "":
		o.Refuse(api.InvalidParameter("If stream is being disabled, then stream view type must not be specified"))
	}
	return schema.StreamView(view)
}

// readEncryption returns the KMS key that is asked for, which is empty for the service's own.
func readEncryption(request api.Object) string {
	const longestKey = 2048
	o := request.Object("SSESpecification")
	o.Length("KMSMasterKeyId", 0, longestKey)
	kind, key := o.Enum("SSEType", "AES256", "KMS"), o.Text("KMSMasterKeyId")
	switch on := o.Bool("Enabled"); {
	case on && kind == "AES256":
		o.Refuse(api.InvalidParameter("SSEType AES256 is not supported"))
	case on:
		return cmp.Or(key, schema.ManagedKey)
	case kind != "":
		o.Refuse(api.InvalidParameter("SSEType can not be specified if Enabled is false"))
	case key != "":
		o.Refuse(api.InvalidParameter("KMSMasterKeyId can not be specified if Enabled is false"))
	}
	return ""
}

// readClass returns the class that is asked for, which is empty for the standard one.
func readClass(request api.Object) string {
	return schema.ClassOf(request.Enum("TableClass", schema.StandardClass, schema.InfrequentAccess))
}

// listNames writes attributes for a message. It leaves out most of a long list.
func listNames(attributes []schema.Attribute) string {
	return fmt.Sprintf("[%.2048s]", strings.Join(schema.Names(attributes), ", "))
}
