// Package randomsql makes up a table and statements about it, for property tests.
//
// The same seed gives the same statements. Values come from small pools, so that
// conditions match and keys collide. Every statement parses, and every change of
// schema is legal; a read or a write is sometimes one that must be refused.
package randomsql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Options limits what a Generator uses.
type Options struct {
	MultiAttributeKeys bool // whether a global index may have several partition or sort attributes
}

// Generator writes statements about one table, without their semicolons. It
// assumes that each change of schema it hands out is run.
type Generator struct {
	*rand.Rand
	Table   string
	Key     Key
	Indexes []Index

	options Options
	kinds   map[string]value.Kind // the usual type of each attribute
	named   int                   // how many indexes there have been
}

// Key names the attributes of a key.
type Key struct{ Partition, Sort []string }

// Attributes returns the partition attributes, then the sort attributes.
func (k Key) Attributes() []string { return slices.Concat(k.Partition, k.Sort) }

// Index is a secondary index. It projects everything if All, and else the keys and Include.
type Index struct {
	Name    string
	Local   bool
	Key     Key
	All     bool
	Include []string
}

// The attributes besides the table's keys. Only scalars become keys of indexes.
var (
	scalars = []string{"a", "b", "size", "State#Date", "tên"}
	others  = []string{"flag", "void", "list", "map", "strings", "numbers", "binaries"}
	nonKeys = slices.Concat(scalars, others)
)

// New returns a generator for a table of that name.
func New(seed uint64, table string, options Options) *Generator {
	g := &Generator{Rand: rand.New(rand.NewPCG(seed, 0)), Table: table, options: options, kinds: map[string]value.Kind{
		"flag": value.KindBool, "void": value.KindNull, "list": value.KindList, "map": value.KindMap,
		"strings": value.KindStringSet, "numbers": value.KindNumberSet, "binaries": value.KindBinarySet,
	}}
	for _, name := range append([]string{"pk", "sk"}, scalars...) {
		g.kinds[name] = pick(g, value.KindString, value.KindNumber, value.KindBinary)
	}
	g.Key.Partition = []string{"pk"}
	if g.chance(85) {
		g.Key.Sort = []string{"sk"}
		for range g.IntN(3) {
			g.addIndex(Index{Local: true, Key: Key{Partition: g.Key.Partition, Sort: []string{pick(g, scalars...)}}})
		}
	}
	for range g.IntN(3) {
		g.addIndex(Index{Key: g.globalKey()})
	}
	return g
}

// Kind returns the type that the attribute has in any key, and in most items.
func (g *Generator) Kind(attribute string) value.Kind { return g.kinds[attribute] }

// CreateTable returns the statement that makes the table, with the indexes it has now.
func (g *Generator) CreateTable() string {
	elements := []string{"PRIMARY KEY " + g.keySQL(g.Key)}
	for _, ix := range g.Indexes {
		kind := "GLOBAL"
		if ix.Local {
			kind = "LOCAL"
		}
		elements = append(elements, fmt.Sprintf("%s INDEX %s %s", kind, ix.Name, g.indexBody(ix)))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", quote.Name(g.Table), strings.Join(elements, ", "))
}

// ChangeIndexes returns a statement that adds or drops a global index.
func (g *Generator) ChangeIndexes() string {
	const most = 6
	if len(g.Indexes) >= most || len(g.Indexes) > 0 && g.chance(35) {
		if i := g.IntN(len(g.Indexes)); !g.Indexes[i].Local {
			name := g.Indexes[i].Name
			g.Indexes = slices.Concat(g.Indexes[:i], g.Indexes[i+1:])
			return fmt.Sprintf("DROP INDEX %s ON %s", name, quote.Name(g.Table))
		}
	}
	ix := g.addIndex(Index{Key: g.globalKey()})
	return fmt.Sprintf("CREATE GLOBAL INDEX %s ON %s %s", ix.Name, quote.Name(g.Table), g.indexBody(ix))
}

// addIndex gives an index its name and projection, and adds it.
func (g *Generator) addIndex(ix Index) Index {
	g.named++
	ix.Name = fmt.Sprintf("ix_%d", g.named)
	ix.All = g.chance(50)
	if !ix.All && g.chance(60) {
		isKey := func(name string) bool { return slices.Contains(ix.Key.Attributes(), name) }
		ix.Include = slices.DeleteFunc(some(g, 1+g.IntN(3), nonKeys), isKey)
	}
	g.Indexes = append(g.Indexes, ix)
	return ix
}

func (g *Generator) globalKey() Key {
	partitions, sorts := 1, min(1, g.IntN(4))
	if g.options.MultiAttributeKeys && g.chance(50) {
		partitions, sorts = 1+g.IntN(2), g.IntN(4)
	}
	names := some(g, partitions+sorts, slices.Concat(g.Key.Attributes(), scalars))
	return Key{Partition: names[:partitions], Sort: names[partitions:]}
}

func (g *Generator) keySQL(key Key) string {
	var typed []string
	for _, name := range key.Attributes() {
		typed = append(typed, quote.Name(name)+" "+g.kinds[name].String())
	}
	if n := len(key.Partition); n > 1 {
		typed = slices.Replace(typed, 0, n, "("+strings.Join(typed[:n], ", ")+")")
	}
	return "(" + strings.Join(typed, ", ") + ")"
}

func (g *Generator) indexBody(ix Index) string {
	projection := "KEYS_ONLY"
	if ix.All {
		projection = "ALL"
	} else if len(ix.Include) > 0 {
		projection = "INCLUDE (" + quote.Names(ix.Include) + ")"
	}
	return g.keySQL(ix.Key) + " PROJECTION " + projection
}

func (g *Generator) isKey(name string) bool {
	return slices.Contains(g.Key.Attributes(), name) ||
		slices.ContainsFunc(g.Indexes, func(ix Index) bool { return slices.Contains(ix.Key.Attributes(), name) })
}

func (g *Generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *Generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// some returns n different choices, in any order.
func some[T any](g *Generator, n int, choices []T) []T {
	chosen := make([]T, n)
	for i, j := range g.Perm(len(choices))[:n] {
		chosen[i] = choices[j]
	}
	return chosen
}

func join[T fmt.Stringer](parts []T, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
	}
	return strings.Join(texts, separator)
}
