package differential

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// difference is a known mismatch. docs/testing.md gives the reason for each, under its name.
type difference struct {
	name     string
	in       []aspect
	explains func(*comparison) bool
}

const notAtomic = "Partial writes"

// differences are there by design, in keyql or in DynamoDB, whatever the server.
var differences = []difference{
	{name: notAtomic}, // see alignRemote
	{"Two faults", []aspect{codes}, func(c *comparison) bool {
		itemFaults := []diag.Code{diag.DuplicateKey, diag.KeyMissing, diag.KeyType, diag.KeySize, diag.InvalidExpression, diag.InvalidValue}
		several := c.remoteSays("had been") || c.requests["GetItem"] > 0 ||
			c.embedded.err.Code == diag.InvalidValue && (c.remoteSays("document path") || c.remoteSays("does not exist in the item"))
		return several && slices.Contains(itemFaults, c.embedded.err.Code) && slices.Contains(itemFaults, c.remote.err.Code)
	}},
	{"Order", []aspect{rows}, onlyOrderDiffers},
	{"Limits", []aspect{readUnits}, func(c *comparison) bool {
		path := c.embedded.Path
		table := payer{table: path.Table}
		// A fetch can reject an entry, so the index is read again from where each back end stopped.
		onlyPagesDiffer := path.Fetch && !path.Local && reads(c.embedded)[table] == reads(c.remote)[table] && !onlyEmptyReadsDiffer(c)
		// How many entries are fetched before the last match rests on the order of a scan, or of equal keys.
		index := payer{path.Table, path.Index}
		onlyFetchesDiffer := path.Read > c.embedded.Count && reads(c.embedded)[index] == reads(c.remote)[index]
		fetchesInAnyOrder := path.Fetch && !path.Local && (path.Access == "scan" || onlyFetchesDiffer)
		return c.has("LIMIT") && (path.Read != c.remote.Path.Read || !c.agree(rows) || onlyPagesDiffer || fetchesInAnyOrder)
	}},
	{"Excluded bounds", []aspect{readUnits}, func(c *comparison) bool {
		embedded, _ := c.embedded.Units.Total()
		remote, _ := c.remote.Units.Total()
		return c.sentKeyBetween && c.itemsRead > c.remote.Path.Read && remote > embedded
	}},
	{"Old checks", []aspect{paths, readUnits}, func(c *comparison) bool {
		path := c.embedded.Path
		if path.Index == "" || path.Local || c.agree(paths) {
			return false
		}
		c.rows(c.pair.remote, "CHECK TABLE "+quote.Name(path.Table))
		return c.rows(c.pair.remote, "EXPLAIN "+c.statement)[0].Get("index").Text() == path.Index
	}},
	{"Failed conditions", []aspect{writeUnits}, func(c *comparison) bool {
		units := c.writeUnitsOf(c.remote)
		table := c.embedded.Path.Table
		if table == "" && len(c.embedded.Units) > 0 { // an INSERT has no path
			table = c.embedded.Units[0].Table
		}
		units[payer{table: table}] += float64(c.failedConditions)
		return maps.Equal(c.writeUnitsOf(c.embedded), units)
	}},
	{"Tests made by keyql", []aspect{readUnits, writeUnits}, func(c *comparison) bool {
		return c.is("UPDATE", "DELETE", "COMMIT") && c.requests["GetItem"] > 0 && !c.embedded.Path.Fetch
	}},
	{"Own writes", []aspect{readUnits}, func(c *comparison) bool {
		path := c.embedded.Path
		gets := c.requests["GetItem"] + c.requests["BatchGetItem"]
		return c.is("UPDATE", "DELETE") && path.Index != "" && !path.Local && gets > 0
	}},
	{"Looking costs", []aspect{readUnits, writeUnits}, func(c *comparison) bool {
		looks := c.is("CHECK", "SHOW PARTITIONS", "ADVISE")
		return c.createsIndex() || looks && c.agree(writeUnits)
	}},
	{"Templates", []aspect{rows}, func(c *comparison) bool {
		if !c.is("SHOW CREATE") || !c.has("CLOUDFORMATION") {
			return false
		}
		_, embedded, _ := strings.Cut(c.embedded.rows[0].Get("definition").Text(), "Properties:")
		_, remote, _ := strings.Cut(c.remote.rows[0].Get("definition").Text(), "Properties:")
		return embedded == remote
	}},
	{"Running totals", []aspect{rows}, func(c *comparison) bool {
		return c.is("SHOW CAPACITY", "SHOW PARTITIONS") && c.sameRowsBut("rcu", "wcu") ||
			c.is("SHOW COST") && c.sameRowsBut("requests", "stored_bytes", "storage_month")
	}},
}

func TestDifferencesAreDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range slices.Concat(differences, dynaliteFaults) {
		if !strings.Contains(string(manual), "| "+d.name+" |") {
			t.Errorf("the manual gives no reason for %q", d.name)
		}
	}
}

// onlyOrderDiffers allows any order from a scan, and among equal keys of an index.
// With LIMIT, other rows may then come first.
func onlyOrderDiffers(c *comparison) bool {
	e, r := c.embedded, c.remote
	sortedHere := c.is("SELECT") && strings.HasSuffix(c.rows(c.pair.embedded, "EXPLAIN "+c.statement)[0].Get("sort").Text(), "in memory")
	sameSet := slices.Equal(slices.Sorted(slices.Values(e.rows)), slices.Sorted(slices.Values(r.rows)))
	if sortedHere || e.Count != r.Count || !sameSet && !c.has("LIMIT") {
		return false
	}
	if e.Path.Access == "scan" || e.Path.Index == "" {
		return e.Path.Access == "scan"
	}
	key := c.indexKey(e.Path.Table, e.Path.Index)
	return slices.EqualFunc(e.rows, r.rows, func(a, b value.Item) bool { return a.Pick(key) == b.Pick(key) })
}
