package workload

import (
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/capacity"
)

// The units in which a forecast looks ahead. A month is the one that AWS prices.
const (
	Day   = 24 * time.Hour
	Year  = 365 * Day
	Month = Year / 12
)

// Horizons says what ParseHorizon takes.
const Horizons = "a number of days, months or years, up to 100 years"

// ParseHorizon reads how far ahead to look, such as "12 months".
func ParseHorizon(text string) (time.Duration, bool) {
	text = strings.TrimSuffix(strings.ToLower(text), "s")
	for name, unit := range map[string]time.Duration{"day": Day, "month": Month, "year": Year} {
		if number, found := strings.CutSuffix(text, name); found {
			count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
			length := count * float64(unit)
			return time.Duration(length), err == nil && length >= 0 && length <= float64(100*Year)
		}
	}
	return 0, false
}

// FormatHorizon returns a horizon in days.
func FormatHorizon(d time.Duration) string {
	if d == Day {
		return "1 day"
	}
	return capacity.Decimal(float64(d)/float64(Day)) + " days"
}
