package plan

// Explain shows the plan of a read or a write.
type Explain struct {
	Common
	Of      Plan
	Analyze bool // whether it runs it too
}

// Listing is what a List has a row for.
type Listing uint8

// The listings.
const (
	Tables Listing = iota
	Indexes
	Capacity
	Cost
)

// List shows something of each table.
type List struct {
	Common
	What Listing
	Only *Name // the one table to show, if any
}

// ShowCreate shows the definition of a table or, if Index is set, of one of its indexes.
type ShowCreate struct {
	Common
	Table  Name
	Index  string
	Format string // in lower case; empty for SQL
}

// ShowPartitions lists the largest partitions of a table or, if Index is set, of an index.
type ShowPartitions struct {
	Common
	Table, Index string
	Limit        int
}

// ShowChanges lists the last records of a table's stream.
type ShowChanges struct {
	Common
	Table Name
	Limit int
}

// ShowHazards lists the bugs that the server's traffic shows.
type ShowHazards struct{ Common }

// ShowTraffic lists the statements and requests so far.
type ShowTraffic struct{ Common }

// ShowSettings lists the settings.
type ShowSettings struct{ Common }

// Describe lists a table's attributes, indexes and options.
type Describe struct {
	Common
	Table Name
}

// CheckTable compares a table's indexes with it.
type CheckTable struct {
	Common
	Table Name
}
