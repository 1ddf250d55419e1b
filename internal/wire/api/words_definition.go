package api

import "github.com/keyql/keyql/internal/fault"

func definitionWords(cause *fault.Cause) *Error {
	index := cause.Owner.Index
	switch cause.Reason {
	case fault.TableExists:
		return Errorf(ResourceInUse, "Table already exists: %s", cause.Owner.Table)
	case fault.IndexExists:
		return InvalidParameter("Duplicate index name: %s", index)
	case fault.KeyRetyped:
		return InvalidParameter("Attributes cannot be redefined. Please check that your attribute has the same type "+
			"as previously defined. Existing schema: %s", cause.Attribute)
	case fault.ProjectedQuota:
		return InvalidParameter("Number of projected attributes in all indexes exceeds limit of %d", cause.Limit)
	case fault.GlobalQuota:
		return InvalidParameter("GlobalSecondaryIndex count exceeds the per-table limit of %d", cause.Limit)
	case fault.LocalWithoutTableSortKey:
		return InvalidParameter("Table KeySchema does not have a range key, which is required when specifying a " +
			"LocalSecondaryIndex")
	case fault.LocalPartitionKey:
		return InvalidParameter("Index KeySchema does not have the same leading hash key as table KeySchema "+
			"for index: %s", index)
	case fault.LocalSortKey:
		return InvalidParameter("Index KeySchema does not have a range key for index: %s", index)
	case fault.LocalQuota:
		return InvalidParameter("Number of LocalSecondaryIndexes exceeds per-table limit of %d", cause.Limit)
	case fault.TableKeyShape:
		return Validation("Invalid KeySchema: The second KeySchemaElement is not a RANGE key type")
	case fault.KeyShape:
		return InvalidParameter("The KeySchema of a global secondary index can have at most %[1]d HASH and %[1]d "+
			"RANGE attributes", cause.Limit)
	case fault.KeyRepeats:
		return Validation("Both the Hash Key and the Range Key element in the KeySchema have the same name")
	case fault.IncludeRepeats:
		return InvalidParameter("Duplicate element in NonKeyAttributes: %s", cause.Attribute)
	case fault.ThroughputRange:
		return Errorf(LimitExceeded, "Provisioned throughput is above the per table maximum of %d", cause.Limit)
	case fault.TagQuota:
		return InvalidParameter("Number of Tags exceed the current limit for the provided ResourceArn")
	case fault.TagReserved:
		return Validation("Tag Key cannot be prefixed with aws:, Key: %.128s", cause.Other)
	case fault.TagLength:
		return InvalidParameter("A Tag Key must have 1 to %d characters, and its Value at most %d",
			cause.Limit, cause.Actual)
	case fault.Protected:
		return Validation("Resource cannot be deleted as it is currently protected against deletion. " +
			"Disable deletion protection first.")
	}
	return nil
}
