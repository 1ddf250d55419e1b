package backend

// DynamoDB's limits on one request.
const (
	// PageBytes ends a page: the item that reaches it is the last.
	PageBytes            = 1 << 20
	MaxBatchWrites       = 25
	MaxTransactionWrites = 100
	MaxTransactionBytes  = 4 << 20
)
