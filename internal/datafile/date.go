package datafile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/text/isotime"
)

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
	clockPart  = regexp.MustCompile(`(?:T|,? +(?:AT )?)(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(?:Z|UTC|GMT)? ?([-+]\d\d(?::?\d\d)?)?$`)
	weekday    = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? `)
	ordinal    = regexp.MustCompile(`(\d)(ST|ND|RD|TH)\b`)
	serial     = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
	dateMarks  = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "SEPTEMBER", "SEP", "SEPT", "SEP")
	dayLayouts = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06", "Jan 2 06"}
	byOrder    = map[string][]string{dayFirst: {"2 1 2006", "2 1 06"}, monthFirst: {"1 2 2006", "1 2 06"}}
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
	clock := clockPart.FindStringSubmatch(text)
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
	text = ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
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
	if serial.MatchString(cell) {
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
