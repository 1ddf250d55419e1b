package calc

import (
	"math"
	"math/big"
	"strconv"

	"github.com/keyql/keyql/value"
)

// decimal is an exact number. Most fit a machine word, as units of 10^-scale; the others are big.
type decimal struct {
	units int64
	scale int
	big   *big.Rat // never changed once set
}

// wordDigits is how many digits units may have, so that the sum of two cannot overflow.
const wordDigits = 18

var powersOfTen = func() (powers [wordDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// decimalOf reads a NUMBER, whose text is always a plain decimal.
func decimalOf(v value.Value) (d decimal) {
	text := v.Text()
	if len(text) > wordDigits {
		exact, _ := new(big.Rat).SetString(text)
		return decimal{big: exact}
	}
	for i := range len(text) {
		switch text[i] {
		case '-':
		case '.':
			d.scale = len(text) - 1 - i
		default:
			d.units = 10*d.units + int64(text[i]-'0')
		}
	}
	if text[0] == '-' {
		d.units = -d.units
	}
	return d
}

// integerOf returns a whole NUMBER that fits a machine word.
func integerOf(v value.Value) (int64, bool) {
	if v.Kind() != value.KindNumber {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	return n, err == nil
}

// footprint returns roughly the bytes of memory that d takes besides its own fields.
func (d decimal) footprint() int {
	const bigBytes = 256
	if d.big == nil {
		return 0
	}
	return bigBytes
}

func (d decimal) rat() *big.Rat {
	if d.big != nil {
		return d.big
	}
	return big.NewRat(d.units, powersOfTen[d.scale])
}

func (d decimal) isZero() bool { return d.units == 0 && (d.big == nil || d.big.Sign() == 0) }

// unitsAt returns the units at a scale that is no smaller, if they fit.
func (d decimal) unitsAt(scale int) (int64, bool) {
	room := powersOfTen[wordDigits-(scale-d.scale)]
	return d.units * powersOfTen[scale-d.scale], d.big == nil && -room < d.units && d.units < room
}

func (d decimal) plus(other decimal) decimal {
	scale := max(d.scale, other.scale)
	x, xFits := d.unitsAt(scale)
	y, yFits := other.unitsAt(scale)
	if xFits && yFits {
		return decimal{units: x + y, scale: scale}
	}
	return decimal{big: new(big.Rat).Add(d.rat(), other.rat())}
}

func (d decimal) negated() decimal {
	if d.big != nil {
		return decimal{big: new(big.Rat).Neg(d.big)}
	}
	return decimal{units: -d.units, scale: d.scale}
}

func (d decimal) minus(other decimal) decimal { return d.plus(other.negated()) }

func (d decimal) times(other decimal) decimal {
	estimate := math.Abs(float64(d.units) * float64(other.units))
	if d.big == nil && other.big == nil && estimate < 1e18 && d.scale+other.scale <= wordDigits {
		return decimal{units: d.units * other.units, scale: d.scale + other.scale}
	}
	return decimal{big: new(big.Rat).Mul(d.rat(), other.rat())}
}

// value refuses a number that DynamoDB cannot hold. Nothing is rounded.
func (d decimal) value() (value.Value, error) {
	switch {
	case d.big != nil:
		places, _ := d.big.FloatPrec()
		return value.ParseNumber(d.big.FloatString(places))
	case d.scale == 0:
		return value.Int(d.units), nil
	}
	return value.ParseNumber(strconv.FormatInt(d.units, 10) + "e-" + strconv.Itoa(d.scale))
}

// significantDigits is how many a quotient is rounded to, which is all that a NUMBER has.
const significantDigits = 38

// over divides by a number that is not zero.
func (d decimal) over(divisor decimal) decimal {
	if d.big == nil && divisor.big == nil && divisor.scale == 0 && d.units%divisor.units == 0 {
		return decimal{units: d.units / divisor.units, scale: d.scale}
	}
	quotient := new(big.Rat).Quo(d.rat(), divisor.rat())
	size := new(big.Rat).Abs(quotient)
	wholeDigits := len(size.Num().String()) - len(size.Denom().String())
	if size.Cmp(tenTo(wholeDigits)) >= 0 {
		wholeDigits++
	}
	return decimal{big: quotient}.rounded(significantDigits - wholeDigits)
}

// rounded keeps so many decimals, or rounds to tens and so on if that is negative. A half goes away from zero.
func (d decimal) rounded(places int) decimal {
	scaled := new(big.Rat).Mul(d.rat(), tenTo(places))
	scaled.SetString(scaled.FloatString(0))
	return decimal{big: scaled.Mul(scaled, tenTo(-places))}
}

func tenTo(exponent int) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		return power.Inv(power)
	}
	return power
}

// floor returns the whole number at or below.
func (d decimal) floor() decimal {
	exact := d.rat()
	return decimal{big: new(big.Rat).SetInt(new(big.Int).Div(exact.Num(), exact.Denom()))}
}
