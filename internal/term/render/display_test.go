package render

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/report"
)

func screen(width int) Options { return Options{Width: func() int { return width }} }

func TestTableAlignsScripts(t *testing.T) {
	got := show(t, Options{}, named("Tên"), `{"Tên":"Lệ"}`, `{"Tên":"Le\u0323\u0302"}`, `{"Tên":"歌手"}`)
	expect(t, got, "┌──────┐\n│ Tên  │\n├──────┤\n│ Lệ   │\n│ Le\u0323\u0302   │\n│ 歌手 │\n└──────┘\n")
}

func TestTableWrapsTheWidestColumn(t *testing.T) {
	got := show(t, screen(28), named("n", "text"), `{"n":1234567890,"text":"one two three 一二三四五六七"}`)
	expect(t, got, `
┌────────────┬────────────┐
│          n │ text       │
├────────────┼────────────┤
│ 1234567890 │ one two    │
│            │ three      │
│            │ 一二三四五 │
│            │ 六七       │
└────────────┴────────────┘
`)
}

func TestTableFitsEveryWidth(t *testing.T) {
	row := `{"a long column name":1,"b":"` + strings.Repeat(
		"歌 Le\u0323\u0302",
		200,
	) + `","c":"` + strings.Repeat(
		"x",
		40,
	) + `"}`
	for width := 34; width < 100; width++ {
		got := show(t, screen(width), star(), row)
		lines := strings.Split(strings.TrimSpace(got), "\n")
		misfit := func(line string) bool { return widthOf(line) > width || widthOf(line) != widthOf(lines[0]) }
		if slices.ContainsFunc(lines, misfit) || !strings.Contains(got, "…") {
			t.Fatalf("width %d:\n%s", width, got)
		}
	}
}

func TestTableGivesUpItsPaddingAndThenGoesVertical(t *testing.T) {
	expect(t, show(t, screen(12), star(), `{"a":1,"b":2,"c":3}`), "┌─┬─┬─┐\n│a│b│c│\n├─┼─┼─┤\n│1│2│3│\n└─┴─┴─┘\n")
	expect(t, show(t, screen(6), star(), `{"a":1,"b":2,"c":3}`), "── row 1 ──\na │ 1\nb │ 2\nc │ 3\n")
	huge := strings.Repeat("x", maxBoxWidth)
	expect(t, show(t, Options{}, star(), `{"a":"`+huge+`"}`), "── row 1 ──\na │ "+huge+"\n")
}

func TestTableStreamsInBlocks(t *testing.T) {
	for row, perBlock := range map[string]int{`{"a":"x"}`: blockRows, `{"a":"x` + strings.Repeat("y", blockBytes/2) + `"}`: 2} {
		var out strings.Builder
		w := New(&out, screen(80))
		feed(t, w, star(), slices.Repeat([]string{row}, perBlock+1)...)
		before := strings.Count(out.String(), "x")
		must(t, w.Abort())
		if after := strings.Count(out.String(), "x"); before != perBlock || after != perBlock+1 {
			t.Errorf("%d rows before the end and %d after, want %d and one more", before, after, perBlock)
		}
	}
}

func TestColorChangesNothingElse(t *testing.T) {
	escape := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for layout := report.Grid; layout <= report.Findings; layout++ {
		header := report.Header{Open: true, Layout: layout}
		row := `{"access":"get","bytes":5,"code":"c","fix":"f"}`
		colored := show(t, Options{Color: true}, header, row)
		expect(t, escape.ReplaceAllString(colored, ""), show(t, Options{}, header, row))
		if escape.MatchString(colored) == (layout == report.Document) {
			t.Errorf("layout %d: %q", layout, colored)
		}
	}
}

func TestTree(t *testing.T) {
	header := named(
		"access",
		"table",
		"index",
		"key_condition",
		"filter",
		"consistent",
		"fetch",
		"sort",
		"rejected",
		"request",
		"units",
	)
	header.Layout = report.Tree
	expect(t, show(t, Options{}, header, `{"access":"query","table":"songs","index":"by_type","key_condition":"id = 1",
		"consistent":false,"fetch":false,"sort":"","request":"{\n}\n",
		"rejected":[{"index":"a","reason":"no key"},{"index":"b","reason":"sparse"}],
		"units":[{"table":"songs","rcu":1,"wcu":0},{"table":"songs","index":"by_type","rcu":0.5,"wcu":0}]}`), `
query songs using index by_type
├─ key condition: id = 1
├─ consistent: no
├─ rejected
│  ├─ a: no key
│  └─ b: sparse
├─ request
│  {
│  }
└─ units
   ├─ table songs: 1 RCU, 0 WCU
   └─ index by_type: 0.5 RCU, 0 WCU
`)
}

func TestBars(t *testing.T) {
	header := report.Header{Columns: []string{"bytes"}, Layout: report.Bars}
	expect(t, show(t, Options{}, header, `{"bytes":8000}`, `{"bytes":4200}`, `{"bytes":1}`, `{"bytes":0}`), `
┌───────┬──────────────────────┐
│ bytes │                      │
├───────┼──────────────────────┤
│  8000 │ ████████████████████ │
│  4200 │ ██████████▌          │
│     1 │ ▏                    │
│     0 │                      │
└───────┴──────────────────────┘
`)
}

func TestDocumentHasNoStatusLine(t *testing.T) {
	for _, format := range []string{"table", "vertical"} {
		var out strings.Builder
		w := New(&out, Options{Format: format})
		feed(
			t,
			w,
			report.Header{Columns: []string{"definition"}, Layout: report.Document},
			`{"definition":"a (\n  b\n);"}`,
		)
		must(t, w.End(report.Summary{Count: 1}))
		must(t, w.End(report.Summary{Count: 1, Verb: "deleted"}))
		expect(t, out.String(), "a (\n  b\n);\n1 item deleted\n")
	}
}

func TestFindings(t *testing.T) {
	expect(t, show(
		t,
		screen(20),
		report.Header{Layout: report.Findings},
		`{"code":"unused","table":"t","index":"i","finding":"nothing reads this index at all","fix":"DROP GLOBAL INDEX i ON t;\nWAIT 1s;"}`,
		`{"code":"hot","table":"t","finding":"one partition"}`,
	), `
unused on t, index i
  nothing reads this
  index at all
    DROP GLOBAL INDEX i ON t;
    WAIT 1s;

hot on t
  one partition
`)
}
