package api

import (
	"cmp"
	"errors"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
)

// Explain returns any error as the service would word it. Only a failure of the server itself is a 500.
func (c *Call) Explain(err error) *Error {
	if worded, ok := errors.AsType[*Error](err); ok {
		return worded
	}
	if cause := fault.Of(err); cause != nil {
		if worded := cmp.Or(c.serviceWords(cause), itemWords(cause), definitionWords(cause)); worded != nil {
			return worded
		}
	}
	ours := diag.From(err, diag.IO)
	if ours.Code == diag.IO || ours.Code == diag.Remote {
		return Errorf(InternalServerError, "%s", ours.Message)
	}
	return Validation("%s", ours.Message)
}

// ExplainItem words a broken rule of items and their values, for which no call is needed.
// It is nil for any other error.
func ExplainItem(err error) *Error {
	if cause := fault.Of(err); cause != nil {
		return itemWords(cause)
	}
	return nil
}

func (c *Call) serviceWords(cause *fault.Cause) *Error {
	switch cause.Reason {
	case fault.TableNotFound, fault.TableReplaced:
		return Errorf(ResourceNotFound, "Requested resource not found")
	case fault.ConditionFailed:
		return Errorf(conditionalCheckFailed, "The conditional request failed")
	case fault.StartKeyShape:
		return Validation("The provided starting key is invalid")
	case fault.StartKeyOutside:
		return Validation("The provided starting key is outside query boundaries based on provided conditions")
	case fault.StartKeyOutsideRange:
		return Validation("The provided starting key does not match the range key predicate")
	case fault.TransactionRepeatsItem:
		return Validation("Transaction request cannot include multiple operations on one item")
	case fault.TransactionTooLarge:
		return Validation("Transaction payload size cannot exceed 4MB. Payload Size: %d", cause.Actual)
	case fault.CollectionFull:
		return Errorf(collectionLimitExceeded, "Collection size exceeded.")
	case fault.Throttled:
		return c.throttleWords(cause)
	case fault.ReadOnly:
		return Errorf(AccessDenied, "This keyql server is read-only")
	}
	return nil
}

func (c *Call) throttleWords(cause *fault.Cause) *Error {
	t, onIndex := cause.Throttle, cause.Owner.Index != ""
	worded := Errorf(throughputExceeded, "The level of configured provisioned throughput for the table was exceeded. "+
		"Consider increasing your provisioning level with the UpdateTable API.")
	switch {
	case t.Budget == fault.MaximumBudget:
		worded = Errorf(throttling, "Throughput exceeds the maximum OnDemandThroughput configured on table or index")
	case t.OnDemand:
		worded = Errorf(throttling, "Throughput exceeds the current capacity of your table or index. "+
			"DynamoDB is automatically scaling your table or index "+
			"so please try again shortly. If exceptions persist, check if you have a hot key: "+
			"https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/bp-partition-key-design.html")
	case onIndex && t.Write && t.Budget == fault.ProvisionedBudget:
		worded.Message = "The level of configured provisioned throughput for one or more global secondary indexes of " +
			"the table was exceeded. " +
			"Consider increasing your provisioning level for the under-provisioned global secondary indexes with the " +
			"UpdateTable API"
	}
	owner, kind := "Table", "Read"
	if onIndex {
		owner = "Index"
	}
	if t.Write {
		kind = "Write"
	}
	budget := [...]string{
		fault.ProvisionedBudget: "Provisioned", fault.PartitionBudget: "KeyRange", fault.MaximumBudget: "MaxOnDemand",
	}[t.Budget]
	worded.ThrottlingReasons = []ThrottlingReason{
		{Reason: owner + kind + budget + "ThroughputExceeded", Resource: c.ARNOf(cause.Owner)},
	}
	return worded
}

func itemWords(cause *fault.Cause) *Error {
	switch cause.Reason {
	case fault.NotANumber:
		if cause.Other == "" {
			return Validation("The parameter cannot be converted to a numeric value")
		}
		return Validation("The parameter cannot be converted to a numeric value: %.200s", cause.Other)
	case fault.TooManyDigits:
		return Validation("Attempting to store more than 38 significant digits in a Number")
	case fault.NumberOverflow:
		return Validation("Number overflow. Attempting to store a number with magnitude larger than supported range")
	case fault.NumberUnderflow:
		return Validation("Number underflow. Attempting to store a number with magnitude smaller than supported range")
	case fault.TooDeep:
		return Validation("Nesting Levels have exceeded supported limits: " +
			"Attributes in the item have nested levels beyond supported limit")
	case fault.AttributeNameLength:
		if cause.Actual == 0 {
			return InvalidParameter("Empty attribute name")
		}
		return InvalidParameter("Attribute name is too large, must be less than 65536 bytes")
	case fault.ItemSize, fault.ItemAndEntrySize:
		return Validation("Item size has exceeded the maximum allowed size")
	case fault.UpdateTooLarge:
		return Validation("Item size to update has exceeded the maximum allowed size")
	case fault.KeyUpdate:
		return InvalidParameter("Cannot update attribute %s. This attribute is part of the key", cause.Attribute)
	case fault.KeyComparedWithType:
		return InvalidParameter("Condition parameter type does not match schema type")
	case fault.OperandMissing:
		return Validation("The provided expression refers to an attribute that does not exist in the item")
	case fault.OperandType, fault.StoredType:
		return Validation("An operand in the update expression has an incorrect data type")
	case fault.ParentMissing:
		return Validation("The document path provided in the update expression is invalid for update")
	}
	if cause.Owner.Index == "" {
		return tableKeyWords(cause)
	}
	return indexKeyWords(cause)
}

func tableKeyWords(cause *fault.Cause) *Error {
	switch cause.Reason {
	case fault.KeyMissing:
		return InvalidParameter("Missing the key %s in the item", cause.Attribute)
	case fault.KeyType:
		return InvalidParameter("Type mismatch for key %s expected: %s actual: %s",
			cause.Attribute, cause.Want.Code(), cause.Got.Code())
	case fault.KeyEmpty:
		return Validation("One or more parameter values are not valid. "+
			"The AttributeValue for a key attribute cannot contain an empty %s value. Key: %s",
			strings.ToLower(cause.Got.String()), cause.Attribute)
	case fault.PartitionKeySize:
		return InvalidParameter("Size of hashkey has exceeded the maximum size limit of%d bytes", cause.Limit)
	case fault.SortKeySize:
		return InvalidParameter("Aggregated size of all range keys has exceeded the size limit of %d bytes",
			cause.Limit)
	}
	return nil
}

func indexKeyWords(cause *fault.Cause) *Error {
	index := cause.Owner.Index
	switch cause.Reason {
	case fault.KeyType:
		return InvalidParameter("Type mismatch for Index Key %s Expected: %s Actual: %s IndexName: %s",
			cause.Attribute, cause.Want.Code(), cause.Got.Code(), index)
	case fault.KeyEmpty:
		return Validation("One or more parameter values are not valid. "+
			"A value specified for a secondary index key is not supported. "+
			"The AttributeValue for a key attribute cannot contain an empty %s value. IndexName: %s, IndexKey: %s",
			strings.ToLower(cause.Got.String()), index, cause.Attribute)
	case fault.PartitionKeySize, fault.SortKeySize:
		return InvalidParameter("Size limit exceeded for Index Key %s Actual Size: %d bytes Max Size: "+
			"%d bytes IndexName: %s", cause.Attribute, cause.Actual, cause.Limit, index)
	case fault.IndexNotFound, fault.IndexDropped:
		return Validation("The table does not have the specified index: %s", index)
	case fault.IndexNotActive:
		return Validation("Cannot read from backfilling global secondary index: %s", index)
	case fault.GlobalConsistent:
		return Validation("Consistent reads are not supported on global secondary indexes")
	case fault.NotProjected:
		return InvalidParameter("Global secondary index %s does not project [%s]",
			index, strings.Join(cause.Names, ", "))
	}
	return nil
}
