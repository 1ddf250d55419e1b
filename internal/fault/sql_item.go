package fault

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

func (c *Cause) itemError() *diag.Error {
	attribute := quote.Name(c.Attribute)
	switch c.Reason {
	case NotANumber:
		return diag.New(diag.InvalidValue, "%.40q is not a number", c.Other)
	case TooManyDigits:
		return diag.New(diag.InvalidValue, "a number has at most %d significant digits, and this one has %d",
			c.Limit, c.Actual).
			WithHint("round it, or store it as a string")
	case NumberOverflow, NumberUnderflow:
		return diag.New(diag.InvalidValue,
			"the number is out of range: its size must be at least 1e-130 and below 1e126")
	case EmptySet:
		return diag.New(diag.InvalidValue, "a set cannot be empty").
			WithHint("leave the attribute out, or use an empty list: []")
	case SetMemberType:
		return diag.New(diag.InvalidValue, "a set holds strings, numbers or binaries, not a %s", c.Got)
	case SetMixed:
		return diag.New(diag.InvalidValue, "a set holds one type, but this one has %s and %s", c.Want, c.Got)
	case SetRepeats:
		return diag.New(diag.InvalidValue, "the set has %.60s twice", c.Value)
	case TooDeep:
		return diag.New(diag.InvalidValue, "lists and maps nest at most %d levels deep", MaxDepth)
	case KeyMissing:
		return diag.New(diag.KeyMissing, "the item has no %s, which is a key of %s", attribute, c.Owner)
	case KeyType:
		return c.keyTypeError()
	case KeyEmpty:
		return diag.New(diag.KeySize, "%s is a key of %s, so it cannot be empty", attribute, c.Owner)
	case PartitionKeySize:
		return diag.New(diag.KeySize, "%s has %d bytes, but the partition key of %s holds at most %d",
			attribute, c.Actual, c.Owner, c.Limit)
	case SortKeySize:
		return diag.New(diag.KeySize, "%s has %d bytes, but the sort key of %s holds at most %d",
			attribute, c.Actual, c.Owner, c.Limit)
	case AttributeNameLength:
		return diag.New(diag.InvalidValue, "an attribute's name has 1 to %d bytes, not %d", c.Limit, c.Actual)
	case ItemSize:
		return diag.New(diag.ItemSize, "the item has %d bytes, and the limit is %d (400 KB)", c.Actual, c.Limit).
			WithHint("split it into several items under one partition key")
	case ItemAndEntrySize:
		return diag.New(diag.ItemSize, "the item (%d bytes) and its entry in %s (%s) share a limit of %d (400 KB)",
			c.Actual, c.Owner, c.Value, c.Limit).
			WithHint("a narrower projection, or a global index, would leave the item more room")
	}
	return nil
}

func (c *Cause) keyTypeError() *diag.Error {
	attribute := quote.Name(c.Attribute)
	err := diag.New(diag.KeyType, "%s is a %s key of %s, but %.40s is a %s", attribute, c.Want, c.Owner, c.Value, c.Got)
	if c.Got.Code() == "NULL" {
		err = diag.New(diag.KeyType, "%s is a %s key of %s, so it cannot be NULL", attribute, c.Want, c.Owner)
	}
	if c.Owner.Index == "" {
		return err
	}
	return err.WithHint("give it a %s, or keep the item out of the index: leave %s out, or in an UPDATE, REMOVE it",
		c.Want, attribute)
}
