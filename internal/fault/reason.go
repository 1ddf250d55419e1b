package fault

import "time"

// Reason is the rule that was broken.
type Reason uint8

// Reasons about definitions.
const (
	TableNotFound Reason = iota + 1
	TableReplaced        // it was dropped and made again with another key
	TableExists
	IndexNotFound
	IndexDropped // since the read was planned
	IndexExists
	IndexNotActive
	TableKeyShape
	KeyShape
	KeyUnordered
	KeyRepeats
	KeyRetyped
	DeclaredTwice
	NameLength
	ThroughputRange
	ThroughputOnDemand
	IncludeQuota
	IncludeRepeats
	ProjectedQuota
	GlobalQuota
	GlobalConsistent
	NotProjected
	LocalTooLate
	LocalDrop
	LocalWithoutTableSortKey
	LocalPartitionKey
	LocalSortKey
	LocalThroughput
	LocalQuota
	Protected
	UnknownStreamView
	TagQuota
	TagReserved
	TagLength

	// Reasons about values and items.

	NotANumber
	TooManyDigits
	NumberOverflow
	NumberUnderflow
	EmptySet
	SetMemberType
	SetMixed
	SetRepeats
	TooDeep
	KeyMissing
	KeyType
	KeyEmpty
	PartitionKeySize
	SortKeySize
	AttributeNameLength
	ItemSize
	ItemAndEntrySize

	// Reasons about expressions.

	PathTooDeep
	NeedsPath
	NeedsTypeName
	UnknownType
	SelfTest
	PrefixType
	Unordered
	KeyComparedWithType
	Bounds
	TooManyLookups
	NestedListAppend
	OwnDefault
	OperandType
	DeltaType
	KeyUpdate
	PathsOverlap
	PathsConflict
	OperandMissing
	StoredType
	ParentMissing
	UpdateTooLarge

	// Reasons about the service.

	StartKeyShape
	StartKeyOutside // in another partition or segment
	StartKeyOutsideRange
	ConditionFailed
	TransactionTooLong
	TransactionTooLarge
	TransactionRepeatsItem
	CollectionFull
	Throttled
	KeyTaken // in a load; Actual is the line that had the key first, if any
	ImportTooLarge
	StreamNotFound
	ReadOnly
	Closed

	reasonCount
)

// Throttle is the budget that could not pay for a request.
type Throttle struct {
	Budget   Budget
	Write    bool
	OnDemand bool // whether its table is
	// The budget's units a second.
	ReadRate, WriteRate int64
	Units               float64       // what the request takes
	Wait                time.Duration // until the budget can pay, or 0 if it can never bank that much
	Banked              float64       // the most units that the budget holds
	Enough              int64         // a rate that would bank enough
}

// Budget is a kind of limit on throughput.
type Budget uint8

// The budgets.
const (
	ProvisionedBudget Budget = iota
	PartitionBudget          // of one partition key value
	MaximumBudget            // that was set on a table on demand
)
