package capacity

import (
	"math"
	"strconv"
	"strings"
)

// sizeUnits are powers of 1024, as in DynamoDB's limits.
var sizeUnits = []string{"B", "KB", "MB", "GB", "TB"}

// ParseSize reads a size above zero, such as 4096, 10KB or 1.5 GB.
func ParseSize(text string) (bytes int64, ok bool) {
	text, scale := strings.ToUpper(text), 1.0
	for power := len(sizeUnits) - 1; power >= 0; power-- {
		if amount, found := strings.CutSuffix(text, sizeUnits[power]); found {
			text, scale = amount, math.Pow(1024, float64(power))
			break
		}
	}
	amount, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	amount *= scale
	return int64(amount), err == nil && amount >= 1 && amount < math.MaxInt64
}

// FormatSize writes a size exactly, in the largest unit that divides it.
func FormatSize(bytes int64) string {
	power := 0
	for ; bytes >= 1024 && bytes%1024 == 0 && power < len(sizeUnits)-1; power++ {
		bytes /= 1024
	}
	return strconv.FormatInt(bytes, 10) + sizeUnits[power]
}

// RoughSize writes a size for a person to read.
func RoughSize(bytes int64) string {
	amount, power := float64(bytes), 0
	for ; amount >= 1024 && power < len(sizeUnits)-1; power++ {
		amount /= 1024
	}
	return Decimal(math.Round(amount*10)/10) + " " + sizeUnits[power]
}

// Round keeps four significant digits, and at least two decimals.
func Round(amount float64) float64 {
	if amount >= 100 {
		return math.Round(amount*100) / 100
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(amount, 'g', 4, 64), 64) // it was just formatted
	return rounded
}

// Decimal writes a number in full, without an exponent.
func Decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// Dollars writes an amount of money, however small.
func Dollars(amount float64) string {
	if amount >= 1 {
		return "$" + strconv.FormatFloat(amount, 'f', 2, 64)
	}
	return "$" + Decimal(Round(amount))
}
