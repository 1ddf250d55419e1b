package page_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/design/page"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// reviewOf returns a review with the text in every place that a user can fill, and so many of each list.
func reviewOf(text string, count int) *page.Review {
	key := schema.Key{Attributes: []schema.Attribute{{Name: text, Kind: value.KindString}}, Partitions: 1}
	absent := schema.Key{Attributes: []schema.Attribute{{Name: text + "?", Kind: value.KindString}}, Partitions: 1}
	attributes := []value.Attribute{{Name: text, Value: value.String(text)}}
	for n := range count {
		attributes = append(attributes, value.Attribute{Name: fmt.Sprint(text, n),
			Value: value.List(value.String(text))})
	}
	table := &schema.Table{Definition: schema.Definition{Name: text, Key: key, Indexes: []schema.Index{
		{Name: text, Key: key, Projection: schema.Projection{Include: []string{text}}},
		{Name: text, Key: absent},
	}}}
	load := page.Load{Table: text, Index: text, OnDemand: 1234.5, Provisioned: 308.625, Headroom: 0.5,
		DaysToLimit: new(12.34)}
	load.Keys = slices.Repeat([]page.Heat{{Key: value.String(text), RCU: 300, WCU: 800, Share: 0.4}}, count)
	outlook := outlookOf(1, 2)
	outlook.Definition = strings.Repeat(text, 10)
	choice := page.Choice{
		Table: text, Horizon: year, Present: outlook, Chosen: &outlook, Fix: outlook.Definition,
		Reasons: slices.Repeat([]string{text}, count), Unserved: slices.Repeat([]string{text}, count),
	}
	return &page.Review{
		Choices: []page.Choice{choice, {Table: text, Lack: text}},
		Tables:  []page.Table{{Definition: table, Sample: []value.Item{value.NewItem(attributes...)}}},
		Others:  slices.Repeat([]string{text}, count),
		Patterns: slices.Repeat([]page.Pattern{{Name: text, Statement: text, Access: text, Table: text,
			Index: text}}, count),
		Loads:    slices.Repeat([]page.Load{load}, count),
		Findings: slices.Repeat([]page.Finding{{Code: "scan", Table: text, Index: text, Text: text, Fix: text}}, count),
		Caveats:  slices.Repeat([]string{text}, count),
	}
}

func pageOf(t *testing.T, review *page.Review) string {
	t.Helper()
	var page strings.Builder
	if err := review.Write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestUsersTextStaysText(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	want := tags.FindAllString(pageOf(t, reviewOf("plain", 2)), -1)
	for _, text := range []string{`</pre><script>alert(1)</script>`, `"'><img src=x>`, "<!--", "a\u202eb\x00\xff"} {
		page := pageOf(t, reviewOf(text, 2))
		if !slices.Equal(tags.FindAllString(page, -1), want) || strings.Contains(page, text) {
			t.Errorf("%q changed the page's markup, or was written as it is", text)
		}
	}
}

func TestThePageRefersToNothingOutside(t *testing.T) {
	page := pageOf(t, reviewOf("plain", 2))
	outside := regexp.MustCompile(`(?i)<(script|link|img|iframe|object)|src=|href="[^#]|url\(|@import|//`)
	if found := outside.FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
}

func TestLongTextsAndListsAreCut(t *testing.T) {
	size := func(characters, count int) int {
		return len(pageOf(t, reviewOf(strings.Repeat("x", characters), count)))
	}
	if large, larger := size(2100, 200), size(3000, 400); larger > large+100 {
		t.Errorf("the page grew from %d to %d bytes", large, larger)
	}
}

func TestCostAndHeatAreDrawnToScale(t *testing.T) {
	page := pageOf(t, reviewOf("plain", 2))
	for _, want := range []string{
		"<dd>$2,469.00</dd>", `width:100%"></span></span><b>$1,234.50`, `width:25%"></span></span><b>$308.6`,
		`"bar tight"><span style="width:80%"></span></span><b>40% <i>of writes`, "0.5× headroom: throttled",
		"12.3 days to the collection limit",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestALivePageSaysWhyItHasNoPatterns(t *testing.T) {
	if page := pageOf(t, &page.Review{Live: true}); !strings.Contains(page, "would spend real units") {
		t.Errorf("the page is:\n%s", page)
	}
}

func TestAFixIsNeverShownInPart(t *testing.T) {
	fix := "DROP TABLE songs; CREATE TABLE songs (" + strings.Repeat("x", 3000)
	page := pageOf(t, &page.Review{Findings: []page.Finding{{Fix: fix}}})
	if strings.Contains(page, "DROP TABLE") || !strings.Contains(page, "The fix is too long") {
		t.Errorf("the page is:\n%s", page)
	}
}

func TestAFindingSavesOrCosts(t *testing.T) {
	page := pageOf(t, &page.Review{Findings: []page.Finding{{NetMonth: 12.5}, {NetMonth: -3}}})
	if !strings.Contains(page, "saves <b>$12.50") || !strings.Contains(page, "costs <b>$3.00") {
		t.Errorf("the page is:\n%s", page)
	}
}

func TestTheFiguresOfAScanAreShortEnoughForAPhone(t *testing.T) {
	page := pageOf(t, &page.Review{
		Patterns: []page.Pattern{{Read: 2e8, RCU: 5551955000, OnDemand: 1823817217.5}},
		Loads:    []page.Load{{OnDemand: 7773049.12, Headroom: 0.0000072}},
	})
	for _, want := range []string{">200M<", ">5.55B<", ">$1.82B<", ">$7.77M<", ">&lt;0.001×<"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
