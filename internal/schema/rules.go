package schema

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// DynamoDB's quotas for one table.
const (
	LocalQuota         = 5
	DefaultGlobalQuota = 20
	IncludeQuota       = 20  // attributes in one INCLUDE
	ProjectedQuota     = 100 // attributes in all INCLUDE lists together
	MaxUnits           = 10_000_000

	maxKeyAttributes = 4 // partition attributes of a global index, and sort attributes
	maxKeyNameSize   = 255
)

// Build checks a whole definition, and returns it with its indexes in order and
// their default throughput filled in.
func Build(definition Table) (*Table, error) {
	t := definition
	t.Indexes = nil
	built := &t
	err := built.check()
	for i := 0; err == nil && i < len(definition.Indexes); i++ {
		built, err = built.WithIndex(definition.Indexes[i])
	}
	return built, err
}

func (t *Table) check() error {
	if t.Key.Partitions != 1 || len(t.Key.Attributes) > 2 {
		return diag.New(diag.InvalidSchema, "a table has one partition key, and at most one sort key").
			WithHint("join the parts in one attribute, or put them in a global index, which may have four of each")
	}
	seen := map[string]bool{}
	for _, a := range t.Attributes {
		if seen[a.Name] {
			return diag.New(diag.InvalidSchema, "%s is declared twice", quote.Name(a.Name))
		}
		seen[a.Name] = true
	}
	return cmp.Or(checkName("a table", t.Name), t.Key.check(), t.Throughput.check())
}

var portableName = regexp.MustCompile(`^[A-Za-z0-9_.-]{3,}$`)

// Portable reports whether DynamoDB accepts the name of a table or an index.
func Portable(name string) bool { return portableName.MatchString(name) }

func checkName(of, name string) error {
	if name == "" || len(name) > maxKeyNameSize {
		return diag.New(diag.InvalidSchema, "the name of %s has 1 to %d bytes, not %d", of, maxKeyNameSize, len(name))
	}
	return nil
}

func (k Key) check() error {
	if k.Partitions < 1 || k.Partitions > maxKeyAttributes || len(k.Sort()) > maxKeyAttributes {
		return diag.New(diag.InvalidSchema, "a key has 1 to %d partition attributes, and up to %[1]d sort attributes", maxKeyAttributes)
	}
	for i, a := range k.Attributes {
		if !a.Kind.Ordered() {
			return diag.New(diag.InvalidSchema, "%s is a %s, but a key is a STRING, a NUMBER or a BINARY", quote.Name(a.Name), a.Kind)
		}
		if k.Position(a.Name) != i {
			return diag.New(diag.InvalidSchema, "%s stands twice in one key", quote.Name(a.Name))
		}
		if err := checkName("a key attribute", a.Name); err != nil {
			return err
		}
	}
	return nil
}

func (t Throughput) check() error {
	if !t.OnDemand() && (min(t.Read, t.Write) < 1 || max(t.Read, t.Write) > MaxUnits) {
		return diag.New(diag.InvalidSchema, "throughput is 1 to %d units a second, for reads and for writes", MaxUnits)
	}
	return nil
}

// WithIndex returns the table with one more index. It checks every rule but the
// quota of global indexes, which is a setting, and when an index may be added.
func (t *Table) WithIndex(ix Index) (*Table, error) {
	if have := t.Index(ix.Name); have != nil {
		return nil, diag.New(diag.IndexExists, "%s already has a %s", t.Owner(nil), t.Owner(have)).
			WithHint("choose another name; an index's key and projection cannot be changed")
	}
	if ix.Local {
		if err := t.checkLocal(&ix); err != nil {
			return nil, err
		}
	} else if err := t.checkGlobalThroughput(&ix, ix.Throughput); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkName("an index", ix.Name), ix.Key.check(), t.checkProjection(ix.Projection)); err != nil {
		return nil, err
	}
	changed := *t
	changed.Attributes = slices.Clone(t.Attributes)
	keys := t.KeyAttributes()
	for _, a := range ix.Key.Attributes {
		if kind := KindOf(keys, a.Name); kind != value.KindMissing && kind != a.Kind {
			return nil, diag.New(diag.InvalidSchema, "%s is already a %s key, so it cannot be a %s one", quote.Name(a.Name), kind, a.Kind)
		}
		if i := position(t.Attributes, a.Name); i >= 0 {
			changed.Attributes[i] = a
		}
	}
	if !ix.Local && ix.Throughput.OnDemand() {
		ix.Throughput = t.Throughput
	}
	changed.Indexes = append(slices.Clone(t.Indexes), ix)
	slices.SortFunc(changed.Indexes, func(a, b Index) int {
		return cmp.Or(cmp.Compare(b.Kind(), a.Kind()), cmp.Compare(a.Name, b.Name))
	})
	return &changed, nil
}

func (t *Table) checkLocal(ix *Index) error {
	name, partition := quote.Name(ix.Name), t.Key.Attributes[0].Name
	switch sort := ix.Key.Sort(); {
	case len(t.Key.Sort()) == 0:
		return diag.New(diag.LSITableKey, "%s has no sort key, so it cannot have a local index such as %s", t.Owner(nil), name)
	case ix.Key.Partitions != 1 || ix.Key.Attributes[0].Name != partition:
		return diag.New(diag.LSIPartitionKey, "%s is a local index, so its partition key must be the table's, %s", name, quote.Name(partition))
	case len(sort) != 1 || t.Key.Has(sort[0].Name):
		return diag.New(diag.LSISortKey, "%s is a local index, so it needs exactly one sort key that is no key of the table", name)
	case !ix.Throughput.OnDemand():
		return localThroughput(ix)
	case len(t.LocalIndexes()) == LocalQuota:
		return diag.New(diag.LSIQuota, "a table has at most %d local indexes, and %s is one more", LocalQuota, name)
	}
	return nil
}

func localThroughput(ix *Index) *diag.Error {
	return diag.New(diag.LSIThroughput, "%s is a local index, so it spends the table's throughput and has none of its own", quote.Name(ix.Name))
}

func (t *Table) checkGlobalThroughput(ix *Index, throughput Throughput) error {
	if t.Throughput.OnDemand() && !throughput.OnDemand() {
		return diag.New(diag.InvalidSchema, "%s is on demand, so %s is too, and takes no THROUGHPUT", t.Owner(nil), quote.Name(ix.Name)).
			WithHint("leave it out, or provision the table as well: ALTER TABLE %s SET %s;", quote.Name(t.Name), throughput)
	}
	return throughput.check()
}

func (t *Table) checkProjection(p Projection) error {
	if len(p.Include) > IncludeQuota {
		return diag.New(diag.InvalidSchema, "INCLUDE takes at most %d attributes", IncludeQuota).WithHint("use PROJECTION ALL")
	}
	if t.ProjectedCount()+len(p.Include) > ProjectedQuota {
		return diag.New(diag.InvalidSchema, "a table's INCLUDE lists take at most %d attributes together", ProjectedQuota).
			WithHint("PROJECTION ALL counts as none")
	}
	for i, name := range p.Include {
		if slices.Index(p.Include, name) != i {
			return diag.New(diag.InvalidSchema, "INCLUDE lists %s twice", quote.Name(name))
		}
		if err := checkName("a projected attribute", name); err != nil {
			return err
		}
	}
	return nil
}

// ProjectedCount returns how much of ProjectedQuota is used.
func (t *Table) ProjectedCount() int {
	count := 0
	for _, ix := range t.Indexes {
		count += len(ix.Projection.Include)
	}
	return count
}

// CheckGlobalQuota refuses a table with more global indexes than the quota.
func (t *Table) CheckGlobalQuota(quota int) error {
	if count := len(t.GlobalIndexes()); count > quota {
		return diag.New(diag.GSIQuota, "%s would have %d global indexes, and the quota is %d", t.Owner(nil), count, quota).
			WithHint("drop one, or raise the quota, as AWS does on request: SET gsi_quota = %d;", count)
	}
	return nil
}
