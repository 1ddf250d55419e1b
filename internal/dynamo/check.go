package dynamo

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// scan visits what a read finds, in at most so many pages, or in all if that is 0.
func (c *client) scan(
	ctx context.Context, read backend.Read, pages int, usage *capacity.Usage, visit func(value.Item),
) error {
	var page backend.Page
	for n := 1; ; n++ {
		if err := c.Read(ctx, &read, &page, usage); err != nil {
			return err
		}
		for _, item := range page.Items {
			visit(item)
		}
		if !read.Advance(&page) {
			return nil
		}
		if n == pages {
			return errLarge
		}
	}
}

var errLarge = errors.New("the table has more pages")

// finding is how a table's items fit one of its indexes.
type finding struct {
	backend.Census
	mistyped, missized bool
	digest             uint64 // the sum of the hashes of the entries that the index should hold
}

var seed = maphash.MakeSeed()

// survey scans a table, and from then on the planner knows which indexes left items out. It also visits each item.
func (c *client) survey(
	ctx context.Context, read backend.Read, pages int, usage *capacity.Usage, visit func(value.Item),
) (map[string]*finding, error) {
	table := read.Table
	found := map[string]*finding{}
	for _, ix := range table.Indexes {
		found[ix.Name] = &finding{}
	}
	err := c.scan(ctx, read, pages, usage, func(item value.Item) {
		visit(item)
		for _, ix := range table.Indexes {
			f := found[ix.Name]
			fit := ix.Key.FitOf(item)
			f.Count(fit)
			f.mistyped = f.mistyped || fit == schema.Mistyped
			f.missized = f.missized || fit == schema.Missized
			if fit == schema.Fits {
				f.digest += maphash.Comparable(seed, table.Entry(&ix, item))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	c.judge(table, func(index string, state *schema.IndexState) {
		state.Mistyped, state.Missized, state.Unchecked = found[index].mistyped, found[index].missized, false
	})
	return found, nil
}

// judge revises what is known of the global indexes that a table had, and still has.
func (c *client) judge(table *schema.Table, change func(index string, state *schema.IndexState)) {
	c.revise(table.Name, func(k *known) {
		if k.table == nil {
			return
		}
		revised := *k.table
		for _, was := range table.GlobalIndexes() {
			if ix := revised.Index(was.Name); ix != nil && ix.SameEntries(&was) {
				state := revised.StateOf(ix)
				change(ix.Name, &state)
				revised.SetStateOf(ix.Name, state)
			}
		}
		k.table = &revised
	})
}

// vetPages is the most that is read of a table, in pages of 1 MB, without being asked to.
const vetPages = 4

func (c *client) Vet(ctx context.Context, table string, usage *capacity.Usage) error {
	_, err := c.vet(ctx, table, usage)
	return err
}

// vet surveys a small table, and tests the promises that are not taken on trust. For a large one it returns nothing.
func (c *client) vet(ctx context.Context, name string, usage *capacity.Usage) (map[string]*finding, error) {
	k := c.recall(name)
	if k.description == nil || k.large || aws.ToInt64(k.description.TableSizeBytes) > vetPages<<20 {
		return nil, nil
	}
	needed := slices.Concat(schema.Names(k.table.KeyAttributes()), k.table.NotNull)
	slices.Sort(needed)
	read := backend.Read{Table: k.table, Consistent: true, Attributes: slices.Compact(needed)}
	audit := backend.AuditPromises(k.table)
	found, err := c.survey(ctx, read, vetPages, usage, audit.Count)
	if errors.Is(err, errLarge) {
		c.revise(name, func(k *known) { k.large = true })
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	trusted := func(p schema.Promise) bool { return slices.Contains(k.table.Trusted, p) }
	c.settle(k.table, slices.DeleteFunc(k.table.Promises(), trusted), audit.Broken())
	return found, nil
}

// Check scans the table and each index. A write that comes between those makes an index look wrong.
func (c *client) Check(ctx context.Context, name string, usage *capacity.Usage) ([]backend.IndexCheck, error) {
	k, err := c.refresh(ctx, name)
	if err != nil || len(k.table.Indexes)+len(k.table.NotNull) == 0 {
		return nil, err
	}
	audit := backend.AuditPromises(k.table)
	found, err := c.survey(ctx, backend.Read{Table: k.table, Consistent: true}, 0, usage, audit.Count)
	if err != nil {
		return nil, err
	}
	c.settle(k.table, k.table.Promises(), audit.Broken())
	var checks []backend.IndexCheck
	for _, ix := range k.table.Indexes {
		var digest uint64
		if k.table.StateOf(&ix).Status == schema.Active {
			err := c.scan(ctx, backend.Read{
				Table: k.table, Index: &ix, Consistent: ix.Local,
			}, 0, usage, func(entry value.Item) {
				digest += maphash.Comparable(seed, entry)
			})
			if err != nil {
				return nil, err
			}
		}
		checks = append(checks, backend.IndexCheck{
			Index: ix.Name, OK: digest == found[ix.Name].digest, Census: found[ix.Name].Census,
		})
	}
	return audit.AddTo(checks), nil
}

// Partitions scans a global index, or else the table, from which its local indexes follow.
func (c *client) Partitions(
	ctx context.Context, name, index string, usage *capacity.Usage,
) ([]backend.Partition, error) {
	table, err := c.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	read := backend.Read{Table: table}
	locals := table.LocalIndexes()
	if index != "" {
		ix, err := table.FindIndex(index)
		if err != nil {
			return nil, err
		}
		if !ix.Local {
			read.Index = ix
			locals = nil
		}
	}
	key := schema.Key{Attributes: table.KeyOf(read.Index).Partition()}
	var partitions []backend.Partition
	places := map[value.Item]int{}
	err = c.scan(ctx, read, 0, usage, func(item value.Item) {
		shared := key.Of(item)
		at, met := places[shared]
		if !met {
			at = len(partitions)
			places[shared] = len(partitions)
			partitions = append(partitions, backend.Partition{Key: key.Values(nil, shared)})
		}
		p := &partitions[at]
		count := func(bytes int, shown bool) {
			size := backend.Size{Items: 1, Bytes: int64(bytes)}
			if shown {
				p.Add(size)
			}
			if len(locals) > 0 {
				p.Collection += size.Stored()
			}
		}
		count(item.Size(), index == "" || read.Index != nil)
		for _, ix := range locals {
			if ix.Key.FitOf(item) == schema.Fits {
				count(table.EntrySize(&ix, item, item.Size()), ix.Name == index)
			}
		}
	})
	return slices.DeleteFunc(partitions, func(p backend.Partition) bool { return p.Items == 0 }), err
}

// MakePromise keeps a promise for as long as the client lasts. Vet and Check test it.
func (c *client) MakePromise(ctx context.Context, name string, p schema.Promise) error {
	_, err := c.Describe(ctx, name)
	if err != nil {
		return err
	}
	c.reviseTable(name, func(table *schema.Table) {
		var promised *schema.Table
		promised, err = table.WithPromise(p)
		if err == nil {
			*table = *promised.Doubting(p)
		}
	})
	return err
}

func (c *client) Trust(name string, p schema.Promise) {
	c.reviseTable(name, func(table *schema.Table) { *table = *table.Trusting(p) })
}

func (c *client) DropPromise(_ context.Context, name string, p schema.Promise) error {
	c.reviseTable(name, func(table *schema.Table) { *table = *table.WithoutPromise(p) })
	return nil
}

// stillApplies reports whether a promise of one definition means the same in another.
func stillApplies(p schema.Promise, from, to *schema.Table) bool {
	ix := to.Index(p.KeysTogether)
	return p.KeysTogether == "" || ix != nil && ix.Key.Equal(from.Index(ix.Name).Key)
}

// inheritPromises gives a new description the promises of an earlier one, and what was known of each.
func inheritPromises(table, earlier *schema.Table) {
	declarePromises(table, earlier)
	for _, p := range table.Promises() {
		if !slices.Contains(earlier.Untested, p) {
			*table = *table.Tested(p, slices.Contains(earlier.Broken, p))
		}
	}
}

// declarePromises gives a table those promises of a definition that are about what it has. A new one is untested.
func declarePromises(table, definition *schema.Table) {
	for _, p := range definition.Promises() {
		promised, err := table.WithPromise(p)
		switch {
		case err != nil || !stillApplies(p, definition, table): // its index has gone
		case slices.Contains(definition.Trusted, p) && !slices.Contains(table.Trusted, p):
			*table = *promised.Trusting(p)
		case !slices.Contains(table.Promises(), p):
			*table = *promised.Doubting(p)
		}
	}
}

// settle records the outcome of a test of some promises, for those that the table still makes.
func (c *client) settle(tested *schema.Table, promises, broken []schema.Promise) {
	c.reviseTable(tested.Name, func(table *schema.Table) {
		for _, p := range promises {
			if slices.Contains(table.Promises(), p) && stillApplies(p, tested, table) {
				*table = *table.Tested(p, slices.Contains(broken, p))
			}
		}
	})
}
