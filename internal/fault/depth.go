package fault

// MaxDepth is DynamoDB's limit on nesting; a top-level attribute is level 1.
// It stands here since everything that builds a value, package value included, stops at it.
const MaxDepth = 32

// NestedTooDeep returns the error for a value past MaxDepth.
func NestedTooDeep() error { return Cause{Reason: TooDeep}.Err() }
