package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const publishedData = "internal/design/testdata/published/"

var (
	patternName = regexp.MustCompile(`(?m)^CREATE PATTERN (\w+)`)
	pricedRows  = regexp.MustCompile(`(?m)(^\| .* \| \$[\d.]+ \|.*\n)+`)
)

// TestDocsPublishedDesigns prices the designs that AWS publishes against those that DESIGN chooses,
// and holds the manual to the result.
func TestDocsPublishedDesigns(t *testing.T) {
	t.Parallel()
	const alike = 1.02 // as in DESIGN's own choice between two designs
	var rows strings.Builder
	for _, c := range []struct {
		title, plain, aws string
		most              float64 // ours over theirs, where each pattern reads one kind of item
	}{
		{"Complaints", "examples/complaints.sql", "complaints.aws.sql", alike},
		{"Recurring payments", "examples/payments.sql", "payments.aws.sql", alike},
		{"Device log", publishedData + "devices.sql", "devices.aws.sql", 1.07}, // DESIGN makes no joined sort key
		{"Online shop", publishedData + "shop.sql", "shop.aws.sql", alike},
		{"Social network", publishedData + "social.sql", "social.aws.sql", alike},
	} {
		r := newReader(t)
		r.mustRun("SET samples = 50; SET horizon = '0 days';")
		ours := r.price(readFile(t, c.plain), "SELECT SUM(month), COUNT(unserved) FROM (DESIGN)")
		theirs := r.price(readFile(t, publishedData+c.aws),
			"SELECT SUM(on_demand_month + storage_month), SUM(floor(2 / headroom)) FROM (SHOW WORKLOAD BY INDEX)")
		if ours.oneKind > c.most*theirs.oneKind {
			t.Errorf("%s: ours costs $%.2f, and AWS's $%.2f", c.title, ours.oneKind, theirs.oneKind)
		}

		const row = "| %s | $%.1f | $%.1f | %+.0f%% |\n"
		fmt.Fprintf(&rows, row, c.title, theirs.oneKind, ours.oneKind, 100*(ours.oneKind/theirs.oneKind-1))
		if ours.all != ours.oneKind {
			fmt.Fprintf(&rows, row, c.title+", with its mixed reads", theirs.all, ours.all, 100*(ours.all/theirs.all-1))
		}
	}

	const page = "docs/design.md"
	text := readFile(t, page)
	switch actual := pricedRows.ReplaceAllLiteralString(text, rows.String()); {
	case !pricedRows.MatchString(text):
		t.Errorf("%s has no table of prices", page)
	case actual == text:
	case *update:
		if err := os.WriteFile(page, []byte(actual), 0o666); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("the table in %s should be:\n%s", page, &rows)
	}
}

// prices are dollars a month, with and without the patterns that read several kinds of item at once.
type prices struct{ all, oneKind float64 }

// price runs a script, asks for its price, and then drops the script's patterns.
func (r reader) price(script, query string) prices {
	var dropMixed, dropRest string
	for _, match := range patternName.FindAllStringSubmatch(script, -1) {
		if drop := "DROP PATTERN " + match[1] + ";"; strings.HasPrefix(match[1], "mixed_") {
			dropMixed += drop
		} else {
			dropRest += drop
		}
	}
	r.mustRun(script)
	all := r.dollars(query)
	oneKind := all
	if dropMixed != "" {
		r.mustRun(dropMixed)
		oneKind = r.dollars(query)
	}
	r.mustRun(dropRest)
	return prices{all, oneKind}
}

// dollars runs a query that gives a price and a count of faults, which must be 0.
func (r reader) dollars(query string) float64 {
	r.t.Helper()
	screen := r.replay("keyql> " + query + ";\n")
	cells := regexp.MustCompile(`│ +([\d.]+) │ +0 │`).FindStringSubmatch(screen)
	if cells == nil {
		r.t.Fatalf("the query failed, or the design is not sound:\n%s", screen)
	}
	dollars, _ := strconv.ParseFloat(cells[1], 64)
	return dollars
}
