package diag

// Code names a kind of error. Codes never change; docs/errors.md explains each.
type Code string

// Error makes a Code usable as the target of errors.Is.
func (c Code) Error() string { return string(c) }

// Codes about local indexes.
const (
	LSIAfterCreate    Code = "lsi_after_create"
	LSIDrop           Code = "lsi_drop"
	LSIPartitionKey   Code = "lsi_partition_key"
	LSISortKey        Code = "lsi_sort_key"
	LSITableKey       Code = "lsi_table_key"
	LSIThroughput     Code = "lsi_throughput"
	LSIQuota          Code = "lsi_quota"
	LSICrossPartition Code = "lsi_cross_partition"
	CollectionLimit   Code = "collection_limit"
)

// Codes about global indexes.
const (
	GSIConsistentRead Code = "gsi_consistent_read"
	GSIQuota          Code = "gsi_quota"
	NotProjected      Code = "not_projected"
	IndexNotActive    Code = "index_not_active"
)

// Codes about schemas.
const (
	TableExists   Code = "table_exists"
	TableNotFound Code = "table_not_found"
	IndexExists   Code = "index_exists"
	IndexNotFound Code = "index_not_found"
	InvalidSchema Code = "invalid_schema"
	IndexWrite    Code = "index_write"
)

// Codes about statements.
const (
	Syntax            Code = "syntax"
	ScanRequired      Code = "scan_required"
	InvalidExpression Code = "invalid_expression"
	TooComplex        Code = "too_complex"
	InvalidSetting    Code = "invalid_setting"
	ReadOnly          Code = "read_only"
	Unsupported       Code = "unsupported"
	Cancelled         Code = "cancelled"
)

// Codes about workloads.
const (
	PatternExists   Code = "pattern_exists"
	PatternNotFound Code = "pattern_not_found"
	Assertion       Code = "assertion"
)

// Codes about items.
const (
	KeyMissing   Code = "key_missing"
	KeyType      Code = "key_type"
	KeySize      Code = "key_size"
	KeyUpdate    Code = "key_update"
	DuplicateKey Code = "duplicate_key"
	ItemSize     Code = "item_size"
	InvalidValue Code = "invalid_value"
	Constraint   Code = "constraint"
)

// Codes about the service.
const (
	Throttled            Code = "throttled"
	TransactionCancelled Code = "transaction_cancelled"
	TransactionInvalid   Code = "transaction_invalid"
	Remote               Code = "remote"
)

// Codes about files.
const (
	Import  Code = "import"
	IO      Code = "io"
	Locked  Code = "locked"
	Corrupt Code = "corrupt"
)
