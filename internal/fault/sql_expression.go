package fault

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

func invalid(format string, args ...any) *diag.Error {
	return diag.New(diag.InvalidExpression, format, args...)
}

func (c *Cause) expressionError() *diag.Error {
	path, operator := c.Attribute, c.Other
	switch c.Reason {
	case PathTooDeep:
		return diag.New(diag.TooComplex, "a path has at most %d steps", c.Limit)
	case NeedsPath:
		return invalid("%s examines an attribute, so this must be its name", operator)
	case NeedsTypeName:
		return invalid("attribute_type takes the type as a string, such as 'N'")
	case UnknownType:
		return invalid("%.40s is no type", c.Value).
			WithHint("the types are 'S', 'N', 'B', 'BOOL', 'NULL', 'L', 'M', 'SS', 'NS' and 'BS'")
	case SelfTest:
		return invalid("%s is tested against itself", path)
	case PrefixType:
		return invalid("begins_with takes a STRING or a BINARY, not a %s", c.Got)
	case Unordered:
		return invalid("%s needs a STRING, a NUMBER or a BINARY; a %s has no order", operator, c.Got)
	case KeyComparedWithType:
		return diag.New(diag.KeyType, "%s is a %s key, so it cannot be compared with a %s", path, c.Want, c.Got)
	case Bounds:
		return invalid("BETWEEN needs two bounds of one type, the lower first")
	case TooManyLookups:
		return diag.New(diag.TooComplex, "the condition needs more than %d key lookups", c.Limit).
			WithHint("split the statement, or ask for a range of keys")
	}
	return c.updateError()
}

func (c *Cause) updateError() *diag.Error {
	path, operator := c.Attribute, c.Other
	switch c.Reason {
	case NestedListAppend:
		return invalid("DynamoDB takes no list_append inside another function; use two statements")
	case OwnDefault:
		return invalid("DynamoDB takes no attribute as its own default")
	case OperandType:
		if operator == "list_append" {
			return invalid("list_append joins lists, but this is a %s", c.Got)
		}
		return invalid("+ and - work on numbers, but this is a %s", c.Got)
	case DeltaType:
		if operator == "DELETE" {
			return invalid("DELETE takes members out of a set, so it needs a set such as <<'a'>>, not a %s", c.Got)
		}
		return invalid("ADD needs a number or a set, not a %s", c.Got)
	case KeyUpdate:
		return diag.New(diag.KeyUpdate, "%s is a key of %s, so it cannot be changed", quote.Name(c.Attribute), c.Owner).
			WithHint("INSERT the item under its new key and DELETE the old one, between BEGIN and COMMIT")
	case PathsOverlap, PathsConflict:
		return invalid("one UPDATE cannot change both %s and %s", path, c.Other)
	case OperandMissing:
		return invalid("the item has no %s", path).
			WithHint("give it a default with if_not_exists(%s, ...); a string takes single quotes", path)
	case StoredType:
		return invalid("%s is a %s, so it cannot take %s of a %s", path, c.Want, operator, c.Got)
	case ParentMissing:
		return invalid("%s cannot be changed, because the item has no %s at %s", path, c.Want, c.Other).
			WithHint("make it first, in a statement of its own: SET %s = %s", c.Other, c.Value)
	case UpdateTooLarge:
		return diag.New(diag.ItemSize, "this makes the item larger than 1 MB, and the limit is 400 KB")
	}
	return nil
}
