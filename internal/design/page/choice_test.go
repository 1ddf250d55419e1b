package page_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/design/page"
)

const year = 365 * 24 * time.Hour

// outlookOf returns a design whose dollars and bytes grow steadily from one figure to another.
func outlookOf(from, to float64) page.Outlook {
	o := page.Outlook{Month: (from + to) / 2, Headroom: 3}
	for step := range page.Steps + 1 {
		o.Months = append(o.Months, from+(to-from)*float64(step)/page.Steps)
	}
	o.Bytes = o.Months
	return o
}

func TestAChartIsDrawnToScale(t *testing.T) {
	levels := regexp.MustCompile(`<div class="levels">(.*)</div>`)
	ends := regexp.MustCompile(`points="0.0,(\S+) [^"]* 100.0,([^"]+)"`)
	for _, c := range []struct {
		name            string
		present, chosen page.Outlook
		levels, ends    string // the ends are the first and last y of each line
	}{
		{"alike", outlookOf(100, 400), outlookOf(0, 200), "$0 $100 $200 $300 $400", "75.0 0.0 100.0 50.0"},
		{"far apart", outlookOf(1e4, 1e8), outlookOf(1, 100), "$1 $100 $10k $1M $100M", "50.0 0.0 100.0 75.0"},
		{"one is free", outlookOf(1, 10), outlookOf(0, 0), "$0.01 $0.1 $1 $10", "33.3 0.0 100.0 100.0"},
		{"both are free", outlookOf(0, 0), outlookOf(0, 0),
			"$0 $0.002 $0.004 $0.006 $0.008 $0.01", "100.0 100.0 100.0 100.0"},
	} {
		text := pageOf(t, &page.Review{Choices: []page.Choice{{Horizon: year, Present: c.present, Chosen: &c.chosen}}})
		labels := strings.NewReplacer("<span>", "", "</span>", " ").Replace(levels.FindStringSubmatch(text)[1])
		lines := ends.FindAllStringSubmatch(text, 2)
		ys := strings.Join(append(lines[0][1:], lines[1][1:]...), " ")
		if strings.TrimSpace(labels) != c.levels || ys != c.ends {
			t.Errorf("%s: the levels are %s, and the lines end at %s", c.name, labels, ys)
		}
	}
}

func TestStorageIsMarkedAtRoundSizes(t *testing.T) {
	for present, want := range map[float64]string{3 << 30: "<span>3 GB</span>", 1 << 42: "<span>32 GB</span>"} {
		choice := page.Choice{Horizon: year, Present: outlookOf(present, present), Chosen: new(outlookOf(2e9, 2e9))}
		if !strings.Contains(pageOf(t, &page.Review{Choices: []page.Choice{choice}}), want) {
			t.Errorf("the chart of %g bytes lacks %s", present, want)
		}
	}
}

func TestTheFixOfADesignIsNeverShownInPart(t *testing.T) {
	fix := "DROP TABLE songs; CREATE TABLE songs (" + strings.Repeat("x", 20_000)
	text := pageOf(t, &page.Review{Choices: []page.Choice{{Fix: fix, Present: page.Outlook{Definition: "CREATE"}}}})
	if strings.Contains(text, "DROP TABLE") || !strings.Contains(text, "too long for the page") {
		t.Errorf("the page is:\n%s", text)
	}
}
