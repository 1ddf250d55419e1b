package model

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

var awkward = []string{
	"id", "GSI1-PK", "no", "Y", "null", "~", "1e3", "0x1F", "010", "1:30", "2001-01-01", ".inf", "<<", "=", "Ref",
	"Fn::Sub",
	"!Ref x", "*a", "&a", "- ", ": ", " #", "---", "? ", "|", "'", `"`, `\`, "$", "%", "${x}", "%{x}", "{{", "[", "<&>",
	" ", "\t", "\n", "\r\n", "\x00", "\x1b[2J", "\x7f", "\u0085", "\u00a0", "\u2028", "\u202e", "\uFEFF", "\uFFFF", "é",
	"名前", "🎵",
}

// randomTable returns a table that declares just its keys, since the formats hold no other attribute.
func randomTable(t *testing.T, random *rand.Rand) *schema.Table {
	t.Helper()
	names := func(count int) (picked []string) {
		for len(picked) < count {
			name := ""
			for range 1 + random.IntN(3) {
				name += awkward[random.IntN(len(awkward))]
			}
			if !slices.Contains(picked, name) {
				picked = append(picked, name)
			}
		}
		return picked
	}
	var pool []schema.Attribute
	for _, name := range names(8) {
		pool = append(pool, schema.Attribute{Name: name, Kind: value.KindString + value.Kind(random.IntN(3))})
	}
	throughput := func() schema.Throughput {
		return schema.Throughput{Read: 1 + random.Int64N(schema.MaxUnits), Write: 1 + random.Int64N(9)}
	}
	definition := schema.Definition{
		Name: names(1)[0], Key: schema.Key{Attributes: pool[:1+random.IntN(2)], Partitions: 1},
	}
	if random.IntN(2) == 0 {
		definition.Throughput = throughput()
	}
	for _, name := range names(random.IntN(5)) {
		ix := schema.Index{Name: name, Local: len(definition.Key.Sort()) > 0 && random.IntN(2) == 0}
		ix.Projection.All = random.IntN(3) == 0
		if !ix.Projection.All {
			ix.Projection.Include = names(random.IntN(3))
		}
		if ix.Local {
			ix.Key = schema.Key{Attributes: []schema.Attribute{pool[0], pool[1+random.IntN(7)]}, Partitions: 1}
		} else {
			ix.Key.Partitions = 1 + random.IntN(4)
			for _, i := range random.Perm(len(pool))[:ix.Key.Partitions+random.IntN(5)] {
				ix.Key.Attributes = append(ix.Key.Attributes, pool[i])
			}
			if !definition.Throughput.OnDemand() {
				ix.Throughput = throughput()
			}
		}
		definition.Indexes = append(definition.Indexes, ix)
	}
	if random.IntN(2) == 0 {
		definition.Options = schema.Options{
			TTL: names(1)[0], Stream: schema.StreamViews[random.IntN(len(schema.StreamViews))],
			DeletionProtection: random.IntN(2) == 0, PointInTimeRecovery: random.IntN(2) == 0,
		}
		for _, key := range names(random.IntN(3)) {
			definition.Options.Tags = schema.WithTags(definition.Options.Tags, schema.Tag{Key: key, Value: names(1)[0]})
		}
	}
	declared := definition.KeyAttributes()
	random.Shuffle(len(declared), reflect.Swapper(declared))
	definition.Attributes = declared
	table, err := schema.Build(definition)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestWrittenDefinitionReadsBack(t *testing.T) {
	for seed := range uint64(300) {
		table := randomTable(t, rand.New(rand.NewPCG(seed, 0)))
		for _, format := range []string{"cloudformation", "json"} {
			text, err := Write(&table.Definition, format)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if LeftOut(table, format) != nil {
				table.Options.TTL, table.Options.PointInTimeRecovery = "", false
			}
			model, err := decode(format, []byte(text), Options{})
			if err != nil || len(model.Tables) != 1 || !reflect.DeepEqual(model.Tables[0].Definition, table.Definition) {
				t.Fatalf("seed %d: %s\nwas written as\n%s\nand read as %v, %v", seed, table.SQL(), text, model, err)
			}
		}
	}
}

func keyedBy(name string) *schema.Definition {
	return &schema.Definition{
		Name: "notes",
		Key:  schema.Key{Attributes: []schema.Attribute{{Name: name, Kind: value.KindString}}, Partitions: 1},
	}
}

func TestNamesStayText(t *testing.T) {
	for _, c := range []struct{ format, name, want string }{
		{"cloudformation", "GSI1-PK", "AttributeName: GSI1-PK\n"},
		{"cloudformation", "No", `AttributeName: "No"`},
		{"cloudformation", "1e3", `AttributeName: "1e3"`},
		{"cloudformation", "=", `AttributeName: "="`},
		{"cloudformation", "a\nb", `AttributeName: "a\nb"`},
		{"json", "<a>\x1b", `"AttributeName": "<a>\u001b"`},
		{"terraform", "${a}%{b}", `= "$${a}%%{b}"`},
		{"terraform", "$${a}$%", `= "$$${a}$%"`},
		{"terraform", "\"\\\n\x1b", `= "\"\\\n\u001b"`},
	} {
		if got, err := Write(keyedBy(c.name), c.format); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%q as %s lacks %s: %v\n%s", c.name, c.format, c.want, err, got)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	for format, name := range map[string]string{
		"cloudformation": "a{{resolve:ssm:b}}", "terraform": "e\u0301", "xml": "id",
	} {
		if _, err := Write(keyedBy(name), format); !errors.Is(err, diag.Unsupported) {
			t.Errorf("%q as %s: got %v, want unsupported", name, format, err)
		}
	}
}

func TestIdentifiers(t *testing.T) {
	for name, want := range map[string][2]string{
		"order_lines":  {"OrderLinesTable", "order_lines"},
		"app.v2-Table": {"AppV2Table", "app_v2-Table"},
		"2024":         {"2024Table", "table_2024"},
		"名前":           {"Table", "table"},
	} {
		if got := [2]string{logicalID(name), resourceName(name)}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
