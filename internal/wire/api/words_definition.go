package api

import "github.com/keyql/keyql/internal/rules/fault"

func definitionWords(cause *fault.Cause) *Error {
	index := cause.Owner.Index
	switch cause.Reason {
	case fault.TableExists:
		return Errorf(ResourceInUse, "Table already exists: %s", cause.Owner.Table)
	case fault.IndexExists:
		return InvalidParameter("Duplicate index name: %s", index)
	case fault.KeyRetyped:
		return InvalidParameter("Attributes cannot be redefined. Please check that your attribute has the same type as previously defined. Existing schema: %s", cause.Attribute)
	case fault.ProjectedQuota:
		return InvalidParameter("Number of projected attributes in all indexes exceeds limit of %d", cause.Limit)
	case fault.GlobalQuota:
		return InvalidParameter("GlobalSecondaryIndex count exceeds the per-table limit of %d", cause.Limit)
	case fault.LocalWithoutTableSortKey:
		return InvalidParameter("Table KeySchema does not have a range key, which is required when specifying a LocalSecondaryIndex")
	case fault.LocalPartitionKey:
		return InvalidParameter("Index KeySchema does not have the same leading hash key as table KeySchema for index: %s", index)
	case fault.LocalSortKey:
		return InvalidParameter("Index KeySchema does not have a range key for index: %s", index)
	case fault.LocalQuota:
		return InvalidParameter("Number of LocalSecondaryIndexes exceeds per-table limit of %d", cause.Limit)
	case fault.Protected:
		return Validation("Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first.")
	}
	return nil
}
