package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

// DynamoDB's quotas for one table.
const (
	LocalQuota         = 5
	DefaultGlobalQuota = 20
	IncludeQuota       = 20  // attributes in one INCLUDE
	ProjectedQuota     = 100 // attributes in all INCLUDE lists together
	MaxUnits           = 10_000_000

	maxKeyAttributes = 4                    // partition attributes of a global index, and sort attributes
	MaxKeyLength     = 2 * maxKeyAttributes // the most attributes in any key
	MaxKeyNameSize   = 255
)

// Build checks a whole definition, and returns a new table of it, with its indexes in order and
// their default throughput filled in.
func Build(definition Definition) (*Table, error) {
	built := definition
	built.Indexes = nil
	err := built.check()
	for i := 0; err == nil && i < len(definition.Indexes); i++ {
		built, err = built.WithIndex(definition.Indexes[i])
	}
	if err != nil {
		return nil, err
	}
	return &Table{Definition: built}, nil
}

// Checked is Build for an existing table, which keeps its state.
func (t *Table) Checked() (*Table, error) {
	built, err := Build(t.Definition)
	if err != nil {
		return nil, err
	}
	return t.With(built.Definition), nil
}

func (d *Definition) check() error {
	if d.Key.Partitions != 1 || len(d.Key.Attributes) > 2 {
		return fault.Cause{Reason: fault.TableKeyShape}.Err()
	}
	seen := map[string]bool{}
	for _, a := range d.Attributes {
		if seen[a.Name] {
			return fault.Cause{Reason: fault.DeclaredTwice, Attribute: a.Name}.Err()
		}
		seen[a.Name] = true
	}
	return cmp.Or(checkName("a table", d.Name), d.Key.check(), d.Throughput.check(), d.Options.check())
}

// PortableNames says in words what Portable accepts.
const PortableNames = "3 to 255 of A-Z, a-z, 0-9, _, - and ."

// Portable reports whether DynamoDB accepts the name of a table or an index.
func Portable(name string) bool {
	return len(name) >= 3 && !strings.ContainsFunc(name, func(r rune) bool { return !PortableRune(r) })
}

// PortableRune reports whether such a name may hold r.
func PortableRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-' || r == '.'
}

func checkName(of, name string) error {
	if name == "" || len(name) > MaxKeyNameSize {
		return fault.Cause{Reason: fault.NameLength, Other: of, Limit: MaxKeyNameSize, Actual: int64(len(name))}.Err()
	}
	return nil
}

func (k Key) check() error {
	if k.Partitions < 1 || k.Partitions > maxKeyAttributes || len(k.Sort()) > maxKeyAttributes {
		return fault.Cause{Reason: fault.KeyShape, Limit: maxKeyAttributes}.Err()
	}
	for i, a := range k.Attributes {
		if !a.Kind.Ordered() {
			return fault.Cause{Reason: fault.KeyUnordered, Attribute: a.Name, Got: a.Kind}.Err()
		}
		if k.Position(a.Name) != i {
			return fault.Cause{Reason: fault.KeyRepeats, Attribute: a.Name}.Err()
		}
		if err := checkName("a key attribute", a.Name); err != nil {
			return err
		}
	}
	return nil
}

func (t Throughput) check() error {
	if !t.OnDemand() && (min(t.Read, t.Write) < 1 || max(t.Read, t.Write) > MaxUnits) {
		return fault.Cause{Reason: fault.ThroughputRange, Limit: MaxUnits}.Err()
	}
	return nil
}

// WithIndex returns the definition with one more index. It checks every rule but the
// quota of global indexes, which is a setting, and when an index may be added.
func (d *Definition) WithIndex(ix Index) (Definition, error) {
	if have := d.Index(ix.Name); have != nil {
		return Definition{}, fault.Cause{Reason: fault.IndexExists, Owner: d.Owner(have)}.Err()
	}
	if ix.Local {
		if err := d.checkLocal(&ix); err != nil {
			return Definition{}, err
		}
	} else if err := d.checkGlobalThroughput(&ix, ix.Throughput); err != nil {
		return Definition{}, err
	}
	if err := cmp.Or(checkName("an index", ix.Name), ix.Key.check(), d.checkProjection(ix.Projection)); err != nil {
		return Definition{}, err
	}
	changed := *d
	changed.Attributes = slices.Clone(d.Attributes)
	keys := d.KeyAttributes()
	for _, a := range ix.Key.Attributes {
		if kind := KindOf(keys, a.Name); kind != value.KindMissing && kind != a.Kind {
			return Definition{}, fault.Cause{Reason: fault.KeyRetyped, Attribute: a.Name, Want: kind, Got: a.Kind}.Err()
		}
		if i := position(d.Attributes, a.Name); i >= 0 {
			changed.Attributes[i] = a
		}
	}
	if !ix.Local && ix.Throughput.OnDemand() {
		ix.Throughput = d.Throughput
	}
	changed.Indexes = append(slices.Clone(d.Indexes), ix)
	slices.SortFunc(changed.Indexes, func(a, b Index) int {
		return cmp.Or(cmp.Compare(b.Kind(), a.Kind()), cmp.Compare(a.Name, b.Name))
	})
	return changed, nil
}

// WithIndex is Definition.WithIndex for a table, which keeps its state.
func (t *Table) WithIndex(ix Index) (*Table, error) {
	changed, err := t.Definition.WithIndex(ix)
	if err != nil {
		return nil, err
	}
	return t.With(changed), nil
}

func (d *Definition) checkLocal(ix *Index) error {
	cause := fault.Cause{Owner: d.Owner(ix), Attribute: d.Key.Attributes[0].Name}
	switch sort := ix.Key.Sort(); {
	case len(d.Key.Sort()) == 0:
		cause.Reason = fault.LocalWithoutTableSortKey
	case ix.Key.Partitions != 1 || ix.Key.Attributes[0].Name != cause.Attribute:
		cause.Reason = fault.LocalPartitionKey
	case len(sort) != 1 || sort[0].Name == cause.Attribute:
		cause.Reason = fault.LocalSortKey
	case !ix.Throughput.OnDemand():
		cause.Reason = fault.LocalThroughput
	case len(d.LocalIndexes()) == LocalQuota:
		cause.Reason, cause.Limit = fault.LocalQuota, LocalQuota
	default:
		return nil
	}
	return cause.Err()
}

func (d *Definition) checkGlobalThroughput(ix *Index, throughput Throughput) error {
	if d.Throughput.OnDemand() && !throughput.OnDemand() {
		return fault.Cause{Reason: fault.ThroughputOnDemand, Owner: d.Owner(ix), Fix: d.provisionSQL(throughput)}.Err()
	}
	return throughput.check()
}

func (d *Definition) checkProjection(p Projection) error {
	if len(p.Include) > IncludeQuota {
		return fault.Cause{Reason: fault.IncludeQuota, Limit: IncludeQuota}.Err()
	}
	if d.ProjectedCount()+len(p.Include) > ProjectedQuota {
		return fault.Cause{Reason: fault.ProjectedQuota, Limit: ProjectedQuota}.Err()
	}
	for i, name := range p.Include {
		if slices.Index(p.Include, name) != i {
			return fault.Cause{Reason: fault.IncludeRepeats, Attribute: name}.Err()
		}
		if err := checkName("a projected attribute", name); err != nil {
			return err
		}
	}
	return nil
}

// ProjectedCount returns how much of ProjectedQuota is used.
func (d *Definition) ProjectedCount() int {
	count := 0
	for _, ix := range d.Indexes {
		count += len(ix.Projection.Include)
	}
	return count
}

// CheckGlobalQuota refuses a table with more global indexes than the quota.
func (d *Definition) CheckGlobalQuota(quota int) error {
	if count := len(d.GlobalIndexes()); count > quota {
		return fault.Cause{
			Reason: fault.GlobalQuota, Owner: d.Owner(nil), Limit: int64(quota), Actual: int64(count),
		}.Err()
	}
	return nil
}
