package datafile

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/isotime"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// dateColumn reads a column of the type DATE, whose kind is STRING, or EPOCH, whose kind is NUMBER.
type dateColumn struct {
	column
	order     string // of day and month; empty if nothing has settled it
	settledOn int    // the line that settled it, if COLUMNS did not
	decimals  int    // of a second, the same in every row so that the text sorts
}

// examine learns what one cell shows about its column.
func (c *dateColumn) examine(cell string, line int) {
	m, ok := parseMoment(cell, cmp.Or(c.order, dayFirst))
	if c.order == "" {
		other, otherOK := parseMoment(cell, monthFirst)
		switch {
		case ok && !otherOK:
			c.order = dayFirst
			c.settledOn = line
		case otherOK && !ok:
			c.order = monthFirst
			c.settledOn = line
			m = other
		}
	}
	for unit := int(time.Second); m.Nanosecond()%unit != 0; unit /= 1000 {
		c.decimals = max(c.decimals, map[int]int{1e9: 3, 1e6: 6, 1e3: 9}[unit])
	}
}

func (c *dateColumn) parse(cell string) (value.Value, error) {
	if isNull(cell) {
		return value.Null(), nil
	}
	m, ok := parseMoment(cell, cmp.Or(c.order, dayFirst))
	switch {
	case !ok && c.settledOn > 0:
		return value.Value{}, diag.New(diag.Import, "%.40q is not a date in the order %s, which line %d has", cell,
			c.order, c.settledOn)
	case !ok && c.order != "":
		return value.Value{}, diag.New(diag.Import, "%.40q is not a date in the order %s", cell, c.order)
	case !ok:
		return value.Value{}, diag.New(diag.Import, "%.40q is not a date", cell).
			WithHint("write it like 2024-03-31, 31/03/2024 or 31 Mar 2024 14:05")
	case c.order == "":
		if other, _ := parseMoment(cell, monthFirst); !other.Equal(m.Time) {
			return value.Value{}, c.ambiguous(cell, m, other)
		}
	}
	switch {
	case c.Kind == value.KindNumber:
		return value.Int(m.Unix()), nil
	case !m.hasClock:
		return value.String(m.UTC().Format(time.DateOnly)), nil
	default:
		fraction := strings.TrimSuffix("."+strings.Repeat("0", c.decimals), ".")
		return value.String(m.UTC().Format("2006-01-02T15:04:05" + fraction + "Z07:00")), nil
	}
}

func (c *dateColumn) ambiguous(cell string, one, other moment) error {
	typeName := "DATE"
	if c.Kind == value.KindNumber {
		typeName = "EPOCH"
	}
	return diag.New(diag.Import, "%.40q could be %s or %s, and no other row settles it", cell, one.Format("2 January"),
		other.Format("2 January")).
		WithHint("say which in COLUMNS: %s %s DMY, or %[1]s %[2]s MDY", quote.Name(c.Name), typeName)
}

// findDates marks the columns that COLUMNS says hold dates.
func (d *csvDecoder) findDates(options Options) error {
	if len(options.Dates) == 0 {
		return nil
	}
	listed, err := clauseColumns(options)
	if err != nil {
		return err
	}
	for at, given := range options.Columns {
		order, isDate := options.Dates[given.Name]
		for i, c := range d.columns {
			if isDate && c.Name == listed[at].Name {
				d.dates[i] = &dateColumn{column: c, order: order}
			}
		}
	}
	return nil
}

var versionNumber = lazy.Regexp(`^\d+\.\d+\.\d{1,2}$`)

// watchKey warns of a date in a key column that will not sort in time order. It
// reports whether the column may yet have one, which is only while it holds dates.
func (d *csvDecoder) watchKey(c column, cell string, line int) bool {
	if sortsAsDate(cell) {
		return true
	}
	_, asDayFirst := parseMoment(cell, dayFirst)
	_, asMonthFirst := parseMoment(cell, monthFirst)
	isNumber := strings.Trim(cell, "0123456789") == "" || serial().MatchString(cell)
	if (asDayFirst || asMonthFirst) && !isNumber && !versionNumber().MatchString(cell) {
		d.doubts.add("the key %.40s has dates such as %.40q on line %d, which will not sort in time order; "+
			"COLUMNS (%.40[1]s DATE) stores them as ISO 8601", quote.Name(c.Name), cell, line)
	}
	return false
}

// sortsAsDate reports whether a cell is laid out like 2024-03-09, with any hour in two digits of 24.
func sortsAsDate(cell string) bool {
	const day = len(time.DateOnly)
	return len(cell) >= day && cell[4] < '0' && cell[7] == cell[4] && cell[0] >= '0' && cell[0] <= '9' &&
		cell[3] >= '0' && cell[9] >= '0' &&
		!strings.HasSuffix(cell, "M") && strings.IndexByte(cell, ':') != day+2
}

// The orders of day and month, as COLUMNS spells them.
const (
	dayFirst   = "DMY"
	monthFirst = "MDY"
)

// moment is a day, or an instant if it has a clock.
type moment struct {
	time.Time
	hasClock bool
}

var (
	clockPart = lazy.Regexp(`(?:T|,? +(?:AT )?)(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)` +
		` ?([AP]M)? ?(?:Z|UTC|GMT)? ?([-+]\d\d(?::?\d\d)?)?$`)
	weekday    = lazy.Regexp(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? `)
	ordinal    = lazy.Regexp(`(\d)(ST|ND|RD|TH)\b`)
	serial     = lazy.Regexp(`^\d{5}([.,]\d+)?$`)
	dateMarks  = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "SEPTEMBER", "SEP", "SEPT", "SEP")
	dayLayouts = []string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2",
		"2 Jan 06", "Jan 2 06",
	}
	byOrder = map[string][]string{dayFirst: {"2 1 2006", "2 1 06"}, monthFirst: {"1 2 2006", "1 2 06"}}
)

// parseMoment reads a date in any usual spelling. Without a zone it is in UTC.
func parseMoment(cell, order string) (moment, bool) {
	if t, ok := isotime.Parse(cell); ok {
		return moment{t, strings.Contains(cell, ":")}, true
	}
	if m, ok := parseCount(cell); ok {
		return m, true
	}
	text := strings.ToUpper(strings.Join(strings.Fields(cell), " "))
	clock := clockPart().FindStringSubmatch(text)
	if clock == nil {
		day, ok := parseDay(text, order)
		return moment{Time: day}, ok
	}
	day, ok := parseDay(strings.TrimSuffix(text, clock[0]), order)
	if !ok {
		return moment{}, false
	}
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		if t, err := time.Parse(layout, clock[1]+clock[2]); err == nil {
			t, ok = isotime.Parse(day.Format(time.DateOnly) + t.Format("T15:04:05.999999999") + clock[3])
			return moment{t, true}, ok
		}
	}
	return moment{}, false
}

func parseDay(text, order string) (time.Time, bool) {
	text = ordinal().ReplaceAllString(weekday().ReplaceAllString(text, ""), "$1")
	text = strings.Join(strings.Fields(dateMarks.Replace(text)), " ")
	for _, layouts := range [][]string{byOrder[order], dayLayouts} {
		for _, layout := range layouts {
			day, err := time.Parse(layout, text)
			if err != nil {
				continue
			}
			if strings.HasSuffix(layout, " 06") && day.Year() >= 2030 { // as spreadsheets read two digits
				day = day.AddDate(-100, 0, 0)
			}
			return day, true
		}
	}
	return time.Time{}, false
}

// parseCount reads a spreadsheet's count of days, or Unix seconds or milliseconds. Their lengths tell them apart.
func parseCount(cell string) (moment, bool) {
	if serial().MatchString(cell) {
		const daysBefore1970, secondsADay = 25569, 86400
		days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		seconds := math.Round((days - daysBefore1970) * secondsADay)
		return moment{time.Unix(int64(seconds), 0), strings.ContainsAny(cell, ".,")}, err == nil
	}
	switch count, err := strconv.ParseInt(cell, 10, 64); {
	case err == nil && count >= 1e8 && count < 1e10:
		return moment{time.Unix(count, 0), true}, true
	case err == nil && count >= 1e11 && count < 1e13:
		return moment{time.UnixMilli(count), true}, true
	default:
		return moment{}, false
	}
}
