package fault

import (
	"cmp"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

func (o Owner) String() string {
	switch {
	case o.Index == "":
		return "table " + quote.Name(o.Table)
	case o.Local:
		return "local index " + quote.Name(o.Index)
	}
	return "global index " + quote.Name(o.Index)
}

func (o Owner) table() Owner { return Owner{Table: o.Table} }

// suggesting hints at the existing name that was probably meant, if there is one.
func (c *Cause) suggesting(name string, err *diag.Error) *diag.Error {
	if closest, ok := suggest.Closest(name, c.Names); ok {
		return err.WithHint("did you mean %s?", quote.Name(closest))
	}
	return err
}

func (c *Cause) definitionError() *diag.Error {
	table, index, attribute := quote.Name(c.Owner.Table), quote.Name(c.Owner.Index), quote.Name(c.Attribute)
	switch c.Reason {
	case TableNotFound:
		return c.suggesting(c.Owner.Table, diag.New(diag.TableNotFound, "there is no table %s", table).
			WithHint("SHOW TABLES lists the tables, and CREATE TABLE makes one"))
	case TableReplaced:
		return diag.New(diag.TableNotFound, "table %s was dropped, and made again with another key", table)
	case TableExists:
		return diag.New(diag.TableExists, "table %s already exists", table).
			WithHint("use CREATE TABLE IF NOT EXISTS, or another name")
	case IndexNotFound:
		return c.suggesting(c.Owner.Index, diag.New(diag.IndexNotFound, "table %s has no index %s", table, index).
			WithHint("list its indexes: SHOW INDEXES ON %s;", table))
	case IndexDropped:
		return diag.New(diag.IndexNotFound, "%s was dropped", c.Owner)
	case IndexExists:
		return diag.New(diag.IndexExists, "table %s already has a %s", table, c.Owner).
			WithHint("choose another name; an index's key and projection cannot be changed")
	case IndexNotActive:
		return diag.New(diag.IndexNotActive, "%s is %s, so it cannot be read", c.Owner, c.Other).
			WithHint("WAIT FOR INDEXES;")
	case TableKeyShape:
		return diag.New(diag.InvalidSchema, "a table has one partition key, and at most one sort key").
			WithHint("join the parts in one attribute, or put them in a global index, which may have four of each")
	case KeyShape:
		return diag.New(diag.InvalidSchema, "a key has 1 to %d partition attributes, and up to %[1]d sort attributes",
			c.Limit)
	case KeyUnordered:
		return diag.New(diag.InvalidSchema, "%s is a %s, but a key is a STRING, a NUMBER or a BINARY", attribute, c.Got)
	case KeyRepeats:
		return diag.New(diag.InvalidSchema, "%s stands twice in one key", attribute)
	case KeyRetyped:
		return diag.New(diag.InvalidSchema, "%s is already a %s key, so it cannot be a %s one",
			attribute, c.Want, c.Got)
	case DeclaredTwice:
		return diag.New(diag.InvalidSchema, "%s is declared twice", attribute)
	case NameLength:
		return diag.New(diag.InvalidSchema, "the name of %s has 1 to %d bytes, not %d", c.Other, c.Limit, c.Actual)
	case ThroughputRange:
		return diag.New(diag.InvalidSchema, "throughput is 1 to %d units a second, for reads and for writes", c.Limit)
	case ThroughputOnDemand:
		return diag.New(diag.InvalidSchema, "table %s is on demand, so %s is too, and takes no THROUGHPUT",
			table, index).
			WithHint("leave it out, or provision the table as well: %s", c.Fix)
	case IncludeQuota:
		return diag.New(diag.InvalidSchema, "INCLUDE takes at most %d attributes", c.Limit).
			WithHint("use PROJECTION ALL")
	case IncludeRepeats:
		return diag.New(diag.InvalidSchema, "INCLUDE lists %s twice", attribute)
	case ProjectedQuota:
		return diag.New(diag.InvalidSchema, "a table's INCLUDE lists take at most %d attributes together", c.Limit).
			WithHint("PROJECTION ALL counts as none")
	case GlobalQuota:
		return diag.New(diag.GSIQuota, "table %s would have %d global indexes, and the quota is %d",
			table, c.Actual, c.Limit).
			WithHint("drop one, or raise the quota, as AWS does on request: SET gsi_quota = %d;", c.Actual)
	case GlobalConsistent:
		return diag.New(diag.GSIConsistentRead, "%s is a global index, so it cannot be read CONSISTENT", index)
	case NotProjected:
		return diag.New(diag.NotProjected, "%s does not project %s", c.Owner, quote.Names(c.Names))
	}
	return cmp.Or(c.localIndexError(), c.optionError())
}

func (c *Cause) optionError() *diag.Error {
	switch c.Reason {
	case Protected:
		return diag.New(diag.InvalidSchema, "%s is protected against deletion", c.Owner).
			WithHint("if you mean it, first: ALTER TABLE %s SET (deletion_protection = FALSE);",
				quote.Name(c.Owner.Table))
	case UnknownStreamView:
		return diag.New(diag.InvalidSchema,
			"a stream is 'KEYS_ONLY', 'NEW_IMAGE', 'OLD_IMAGE' or 'NEW_AND_OLD_IMAGES', not %.60s",
			quote.String(c.Other))
	case TagQuota:
		return diag.New(diag.InvalidSchema, "a table has at most %d tags", c.Limit)
	case TagReserved:
		return diag.New(diag.InvalidSchema, "the tag %.60s starts with aws:, which AWS keeps for itself",
			quote.String(c.Other))
	case TagLength:
		return diag.New(diag.InvalidSchema,
			"a tag's key has 1 to %d characters, and its value up to %d; %.60s does not", c.Limit, c.Actual,
			quote.String(c.Other))
	}
	return nil
}

func (c *Cause) localIndexError() *diag.Error {
	table, index := quote.Name(c.Owner.Table), quote.Name(c.Owner.Index)
	switch c.Reason {
	case LocalTooLate:
		return diag.New(diag.LSIAfterCreate, "a local index can only be created with its table, and %s already exists",
			table).
			WithHint("a global index can be added at any time, though it cannot be read CONSISTENT:\n%s", c.Fix)
	case LocalDrop:
		return diag.New(diag.LSIDrop, "%s is a local index, so it can only be dropped with its table", index).
			WithHint("rebuild the table without it:\n%s", c.Fix)
	case LocalWithoutTableSortKey:
		return diag.New(diag.LSITableKey, "table %s has no sort key, so it cannot have a local index such as %s",
			table, index)
	case LocalPartitionKey:
		return diag.New(diag.LSIPartitionKey, "%s is a local index, so its partition key must be the table's, %s",
			index, quote.Name(c.Attribute))
	case LocalSortKey:
		return diag.New(diag.LSISortKey,
			"%s is a local index, so it needs exactly one sort key that is no key of the table", index)
	case LocalThroughput:
		return diag.New(diag.LSIThroughput,
			"%s is a local index, so it spends the table's throughput and has none of its own", index).
			WithHint("%s", c.Fix)
	case LocalQuota:
		return diag.New(diag.LSIQuota, "a table has at most %d local indexes, and %s is one more", c.Limit, index)
	}
	return nil
}
