package schema

import "cmp"

// Resource is what a file said of a table to the tool that deploys it. A definition
// that is deployed without it can delete the table. It is zero for a table from no such file.
type Resource struct {
	Type string
	// Unkept lists, for a message, what the file has and a definition written from here would lack.
	Unkept string

	// CloudFormation's.
	ID                                  string // the logical id
	DeletionPolicy, UpdateReplacePolicy string
	Unnamed                             bool   // the table took the ID for its name
	GeneratedName                       bool   // it did so because the template leaves the name to CloudFormation
	Region                              string // of a global table's first replica, which the table stands for

	// Terraform's.
	Label                               string
	Provider, IgnoreChanges             string // expressions, such as aws.west and [tags]
	PreventDestroy, CreateBeforeDestroy bool
	KeySchemaBlocks                     bool // an index has them, though hash_key and range_key would do
}

// Replica is a copy of a table in another Region. keyql keeps its settings, and neither makes nor simulates it.
type Replica struct {
	Region              string
	Encryption          string // the KMS key, if it has one of its own
	DeletionProtection  bool
	PointInTimeRecovery bool
	SharesTags          bool // it has the table's tags
	StronglyConsistent  bool
}

// WithoutReplicas returns the table in its own Region alone, and so no longer the resource that was read.
func (t *Table) WithoutReplicas() *Table {
	if len(t.Options.Replicas) == 0 {
		return t
	}
	alone := *t
	alone.Options.Replicas = nil
	alone.Options.Resource.Unkept = cmp.Or(t.Options.Resource.Unkept, "its replicas")
	return &alone
}
