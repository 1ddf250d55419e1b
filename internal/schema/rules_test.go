package schema

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

// numbered returns so many things, each made from a name of its own.
func numbered[T any](count int, prefix string, from func(name string) T) []T {
	things := make([]T, count)
	for i := range things {
		things[i] = from(prefix + strconv.Itoa(i))
	}
	return things
}

func including(name string, count int) Index {
	ix := global(name, str("x"))
	ix.Projection.Include = numbered(count, "a", func(name string) string { return name })
	return ix
}

func TestRulesOfIndexes(t *testing.T) {
	locals := numbered(6, "l", func(name string) Index { return local(name, str(name)) })
	hundred := numbered(5, "g", func(name string) Index { return including(name, 20) })
	wide := func(partitions, sorts int) []Index {
		return []Index{{Name: "g", Key: Key{numbered(partitions+sorts, "k", str), partitions}}}
	}
	one := func(ix Index) []Index { return []Index{ix} }
	repeating := including("g", 2)
	repeating.Projection.Include[1] = "a0"
	for _, c := range []struct {
		name    string
		indexes []Index
		want    fault.Reason
	}{
		{"5 local indexes", locals[:5], accepted},
		{"6 local indexes", locals, fault.LocalQuota},
		{"local on the table's sort key", one(local("l", str("sk"))), accepted},
		{"local on another partition key", one(Index{Name: "l", Local: true, Key: key(str("x"), str("y"))}),
			fault.LocalPartitionKey},
		{"local without a sort key", one(Index{Name: "l", Local: true, Key: key(str("pk"))}), fault.LocalSortKey},
		{"local with two sort keys", one(Index{Name: "l", Local: true, Key: key(str("pk"), str("x"), str("y"))}),
			fault.LocalSortKey},
		{"4 and 4 key attributes", wide(4, 4), accepted},
		{"5 partition attributes", wide(5, 0), fault.KeyShape},
		{"5 sort attributes", wide(1, 5), fault.KeyShape},
		{"no partition attribute", wide(0, 1), fault.KeyShape},
		{"an attribute twice in a key", one(global("g", str("x"), str("x"))), fault.KeyRepeats},
		{"a boolean key", one(global("g", Attribute{"x", value.KindBool})), fault.KeyUnordered},
		{"a second type for a table key", one(global("g", num("sk"))), fault.KeyRetyped},
		{"a second type for an index key", []Index{global("g", str("x")), global("h", num("x"))}, fault.KeyRetyped},
		{"one name for both kinds", []Index{local("i", str("x")), global("i", str("x"))}, fault.IndexExists},
		{"two names for one index", []Index{global("g", str("x")), global("h", str("x"))}, accepted},
		{"a key name of 255 bytes", one(global("g", str(strings.Repeat("x", 255)))), accepted},
		{"a key name of 256 bytes", one(global("g", str(strings.Repeat("é", 128)))), fault.NameLength},
		{"21 included", one(including("g", 21)), fault.IncludeQuota},
		{"one included twice", one(repeating), fault.IncludeRepeats},
		{"100 included in all", hundred, accepted},
		{"101 included in all", append(slices.Clip(hundred), including("h", 1)), fault.ProjectedQuota},
		{"throughput on demand", one(Index{Name: "g", Key: key(str("x")), Throughput: Throughput{1, 1}}),
			fault.ThroughputOnDemand},
	} {
		_, err := Build(define(c.indexes...))
		expectReason(t, c.name, err, c.want)
	}
}

func TestRulesOfTables(t *testing.T) {
	tags := numbered(51, "t", func(name string) Tag { return Tag{Key: name} })
	tagged := func(keyLength, valueLength int) func(*Definition) {
		tag := Tag{strings.Repeat("é", keyLength), strings.Repeat("é", valueLength)}
		return func(d *Definition) { d.Options.Tags = []Tag{tag} }
	}
	for _, c := range []struct {
		name   string
		change func(*Definition)
		want   fault.Reason
	}{
		{"two partition keys", func(d *Definition) { d.Key.Partitions = 2 }, fault.TableKeyShape},
		{"two sort keys", func(d *Definition) { d.Key = key(str("a"), str("b"), str("c")) }, fault.TableKeyShape},
		{"a local index and no sort key",
			func(d *Definition) { d.Key, d.Indexes = key(str("pk")), []Index{local("l", str("x"))} },
			fault.LocalWithoutTableSortKey},
		{"declared twice", func(d *Definition) { d.Attributes = []Attribute{str("x"), num("x")} }, fault.DeclaredTwice},
		{"a name of 255 bytes", func(d *Definition) { d.Name = strings.Repeat("x", 255) }, accepted},
		{"a name of 256 bytes", func(d *Definition) { d.Name = strings.Repeat("x", 256) }, fault.NameLength},
		{"1 unit of each", func(d *Definition) { d.Throughput = Throughput{1, 1} }, accepted},
		{"no write units", func(d *Definition) { d.Throughput = Throughput{1, 0} }, fault.ThroughputRange},
		{"an unknown view", func(d *Definition) { d.Options.Stream = "ALL" }, fault.UnknownStreamView},
		{"50 tags", func(d *Definition) { d.Options.Tags = tags[:50] }, accepted},
		{"51 tags", func(d *Definition) { d.Options.Tags = tags }, fault.TagQuota},
		{"the longest tag", tagged(128, 256), accepted},
		{"a tag without a key", tagged(0, 1), fault.TagLength},
		{"a long tag key", tagged(129, 1), fault.TagLength},
		{"a long tag value", tagged(1, 257), fault.TagLength},
		{"a tag of AWS's", func(d *Definition) { d.Options.Tags = []Tag{{Key: "AWS:x"}} }, fault.TagReserved},
	} {
		definition := define()
		c.change(&definition)
		_, err := Build(definition)
		expectReason(t, c.name, err, c.want)
	}
}

func TestOnlyGlobalIndexesCountTowardTheirQuota(t *testing.T) {
	globals := numbered(21, "g", func(name string) Index { return global(name, str("x")) })
	over := build(t, define(append(globals, local("l", str("x")))...))
	expectReason(t, "21", over.CheckGlobalQuota(DefaultGlobalQuota), fault.GlobalQuota)
	expectReason(t, "20", over.Without("g0").CheckGlobalQuota(DefaultGlobalQuota), accepted)
}

func TestWhatCanBeAltered(t *testing.T) {
	definition := define(global("g", str("x")), local("l", str("y")))
	definition.Options.DeletionProtection = true
	table := build(t, definition)
	table.SetStateOf("g", IndexState{Status: Creating})
	before := table.Clone()

	_, err := table.AddIndex(local("m", str("z")))
	expectReason(t, "adding a local index", err, fault.LocalTooLate)
	_, err = table.DropIndex("l")
	expectReason(t, "dropping a local index", err, fault.LocalDrop)
	_, err = table.DropIndex("h")
	expectReason(t, "dropping no index", err, fault.IndexNotFound)
	_, err = table.WithThroughput("l", Throughput{1, 1})
	expectReason(t, "provisioning a local index", err, fault.LocalThroughput)
	expectReason(t, "dropping the table", table.CheckDroppable(), fault.Protected)
	expectReason(t, "a strong local read", table.CheckReadable(table.Index("l"), capacity.Strong), accepted)
	g := table.Index("g")
	expectReason(t, "a strong global read", table.CheckReadable(g, capacity.Strong), fault.GlobalConsistent)
	expectReason(t, "a read during backfill", table.CheckReadable(g, capacity.Eventual), fault.IndexNotActive)

	again, err := table.Without("g").AddIndex(global("g", num("x")))
	if err != nil || again.Backfilling() != "" {
		t.Errorf("a dropped index left its key's type or its state behind: %v", err)
	}
	if !table.Equal(before) || table.Backfilling() != "g" {
		t.Errorf("the table itself changed to %+v", table)
	}
}

func TestGlobalIndexesFollowTheBillingMode(t *testing.T) {
	table := build(t, define(global("g", str("x")), local("l", str("y"))))
	for _, step := range []struct {
		index           string
		set, table, onG Throughput
	}{
		{"", Throughput{5, 6}, Throughput{5, 6}, Throughput{5, 6}},
		{"g", Throughput{1, 2}, Throughput{5, 6}, Throughput{1, 2}},
		{"", Throughput{7, 8}, Throughput{7, 8}, Throughput{1, 2}},
		{"", Throughput{}, Throughput{}, Throughput{}},
	} {
		before := table.Clone()
		next, err := table.WithThroughput(step.index, step.set)
		if err != nil || !table.Equal(before) {
			t.Fatalf("%+v failed, or changed the old table: %v", step, err)
		}
		table = next
		if table.Throughput != step.table || table.Index("g").Throughput != step.onG ||
			!table.Index("l").Throughput.OnDemand() {
			t.Errorf("%+v gave %s", step, table.SQL())
		}
	}
}

func TestAnExistingTableServesOnlyWithTheSameKeys(t *testing.T) {
	have := build(t, define(global("g", str("x")), local("l", str("y"))))
	retyped := define()
	retyped.Key = key(str("pk"), num("sk"))
	for _, c := range []struct {
		name   string
		wanted Definition
		want   error
	}{
		{"fewer indexes", define(), nil},
		{"another global index", define(global("h", str("z"))), nil},
		{"another local index", define(local("m", str("z"))), diag.TableExists},
		{"another index key", define(global("g", str("z"))), diag.TableExists},
		{"another projection", define(including("g", 1)), diag.TableExists},
		{"another type of key", retyped, diag.TableExists},
	} {
		if err := have.CheckServesAs(build(t, c.wanted)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestARebuildAddsLastTheIndexesThatCouldRefuseItsItems(t *testing.T) {
	table := build(t, define(
		global("clean", str("x")), global("dropped", str("x")), global("mistyped", str("x")),
		global("pair", str("x"), str("y")), global("unchecked", str("x")), local("local", str("x"))))
	table.SetStateOf("dropped", IndexState{Status: Deleting})
	table.SetStateOf("mistyped", IndexState{Mistyped: true})
	table.SetStateOf("unchecked", IndexState{Unchecked: true})
	names := func(indexes []Index) (list string) {
		for _, ix := range indexes {
			list += ix.Name + ";"
		}
		return list
	}
	before, after := table.AroundItems()
	if names(before.Indexes) != "local;clean;" || names(after) != "mistyped;pair;unchecked;" {
		t.Errorf("got %s before the items, and %s after", names(before.Indexes), names(after))
	}
}
