package calc

import (
	"hash/crc32"
	"math/big"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

func arithmetic(operation func(a, b decimal) decimal) func(*Env, []value.Value) (value.Value, error) {
	return func(_ *Env, operands []value.Value) (value.Value, error) {
		return operation(decimalOf(operands[0]), decimalOf(operands[1])).value()
	}
}

func byZero() error {
	return diag.New(diag.InvalidValue, "this divides by zero").WithHint("guard it: CASE WHEN divisor <> 0 THEN ... END")
}

func divide(_ *Env, operands []value.Value) (value.Value, error) {
	divisor := decimalOf(operands[1])
	if divisor.isZero() {
		return value.Value{}, byZero()
	}
	return decimalOf(operands[0]).over(divisor).value()
}

// remainder has the sign of the dividend.
func remainder(_ *Env, operands []value.Value) (value.Value, error) {
	dividend, divisor := decimalOf(operands[0]), decimalOf(operands[1])
	switch {
	case divisor.isZero():
		return value.Value{}, byZero()
	case dividend.big == nil && divisor.big == nil && dividend.scale == 0 && divisor.scale == 0:
		return value.Int(dividend.units % divisor.units), nil
	}
	quotient := new(big.Rat).Quo(dividend.rat(), divisor.rat())
	whole := decimal{big: new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))}
	return dividend.minus(whole.times(divisor)).value()
}

func negate(_ *Env, operands []value.Value) (value.Value, error) {
	return decimalOf(operands[0]).negated().value()
}

func abs(_ *Env, arguments []value.Value) (value.Value, error) {
	return value.ParseNumber(strings.TrimPrefix(arguments[0].Text(), "-"))
}

func floor(_ *Env, arguments []value.Value) (value.Value, error) {
	return decimalOf(arguments[0]).floor().value()
}

func ceil(_ *Env, arguments []value.Value) (value.Value, error) {
	return decimalOf(arguments[0]).negated().floor().negated().value()
}

func round(_ *Env, arguments []value.Value) (value.Value, error) {
	const farthest = 200 // no number has a digit that far from its point
	var places int64
	if len(arguments) > 1 {
		places, _ = integerOf(arguments[1])
	}
	return decimalOf(arguments[0]).rounded(int(max(-farthest, min(places, farthest)))).value()
}

func checksum(_ *Env, arguments []value.Value) (value.Value, error) {
	return value.Int(int64(crc32.ChecksumIEEE([]byte(arguments[0].Text())))), nil
}

// castToNumber gives nothing for a text that is no number.
func castToNumber(_ *Env, arguments []value.Value) (value.Value, error) {
	number, err := value.ParseNumber(strings.TrimSpace(arguments[0].Text()))
	if fault.Is(err, fault.NotANumber) {
		return value.Value{}, nil
	}
	return number, err
}
