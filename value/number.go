package value

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/fault"
)

// DynamoDB's limits on a number. The exponents are those of its first digit.
const (
	maxDigits   = 38
	minExponent = -130
	maxExponent = 125
)

// Int returns the number n.
func Int(n int64) Value { return Value{KindNumber, strconv.FormatInt(n, 10)} }

// ParseNumber reads a decimal such as "-1.5e3". Nothing is rounded: a number
// with over 38 significant digits, or out of DynamoDB's range, is an error.
func ParseNumber(text string) (Value, error) {
	if text != "" && len(text) <= maxDigits && text[0] != '0' && allDigits(text) {
		return Value{KindNumber, text}, nil
	}
	mantissa, exponent, ok := cutExponent(text)
	negative, mantissa := cutSign(mantissa)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := whole + fraction
	if !ok || digits == "" || !allDigits(digits) {
		return Value{}, fault.Cause{Reason: fault.NotANumber, Other: text}.Err()
	}
	digits = strings.TrimLeft(digits, "0")
	point := len(digits) - len(fraction) + exponent // how many digits stand before the point
	digits = strings.TrimRight(digits, "0")
	switch {
	case digits == "":
		return Int(0), nil
	case len(digits) > maxDigits:
		return Value{}, fault.Cause{Reason: fault.TooManyDigits, Limit: maxDigits, Actual: int64(len(digits))}.Err()
	case point-1 < minExponent:
		return Value{}, fault.Cause{Reason: fault.NumberUnderflow}.Err()
	case point-1 > maxExponent:
		return Value{}, fault.Cause{Reason: fault.NumberOverflow}.Err()
	}
	plain := placePoint(digits, point)
	if negative {
		plain = "-" + plain
	}
	return Value{KindNumber, plain}, nil
}

func cutExponent(text string) (mantissa string, exponent int, ok bool) {
	e := strings.IndexAny(text, "eE")
	if e < 0 {
		return text, 0, true
	}
	_, digits := cutSign(text[e+1:])
	// On overflow ParseInt returns the nearest 32-bit value, which is out of range too.
	n, _ := strconv.ParseInt(text[e+1:], 10, 32)
	return text[:e], int(n), digits != "" && allDigits(digits)
}

func cutSign(text string) (negative bool, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

func placePoint(digits string, point int) string {
	switch {
	case point <= 0:
		return "0." + strings.Repeat("0", -point) + digits
	case point >= len(digits):
		return digits + strings.Repeat("0", point-len(digits))
	default:
		return digits[:point] + "." + digits[point:]
	}
}

// pointOf does not call IndexByte, which is slower for so few digits.
func pointOf(plain string) int {
	point := 0
	for point < len(plain) && plain[point] != '.' {
		point++
	}
	return point
}

func compareNumbers(a, b string) int {
	aNegative, bNegative := strings.HasPrefix(a, "-"), strings.HasPrefix(b, "-")
	switch {
	case aNegative && bNegative:
		a, b = b, a
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	if longer := cmp.Compare(pointOf(a), pointOf(b)); longer != 0 {
		return longer
	}
	return strings.Compare(a, b)
}

// numberSize counts one byte, one for a minus sign, and one for each pair of
// digits, paired outward from the point, between the outermost non-zero pairs.
func numberSize(plain string) int {
	negative, plain := cutSign(plain)
	first, last := 0, len(plain)-1
	for first <= last && plain[first] < '1' { // both '0' and '.' sort below '1'
		first++
	}
	if first > last {
		return 1
	}
	for plain[last] < '1' {
		last--
	}
	point := pointOf(plain)
	pair := func(i int) int {
		if i < point {
			return (point - 1 - i) >> 1
		}
		return (point - i) >> 1
	}
	size := 2 + pair(first) - pair(last)
	if negative {
		size++
	}
	return size
}
