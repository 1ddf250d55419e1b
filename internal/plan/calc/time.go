package calc

import (
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/isotime"
	"github.com/keyql/keyql/value"
)

func now(env *Env, _ []value.Value) (value.Value, error) {
	if env.now.Missing() {
		env.now = value.Int(env.Clock().Unix())
	}
	return env.now, nil
}

// The seconds of the years that have four digits.
const earliest, latest = -62_167_219_200, 253_402_300_799

var nanoseconds = decimal{units: int64(time.Second)}

func fromEpoch(_ *Env, arguments []value.Value) (value.Value, error) {
	seconds, whole := integerOf(arguments[0])
	var fraction int64
	if !whole {
		exact := decimalOf(arguments[0])
		below, _ := exact.floor().value()
		rest, _ := exact.minus(exact.floor()).times(nanoseconds).floor().value()
		seconds, whole = integerOf(below)
		fraction, _ = integerOf(rest)
	}
	if !whole || seconds < earliest || seconds > latest {
		return value.Value{}, diag.New(diag.InvalidValue, "%.40s seconds is not a time between the years 0 and 9999",
			arguments[0]).
			WithHint("if it counts milliseconds, divide it by 1000")
	}
	return value.String(isotime.Format(time.Unix(seconds, fraction))), nil
}

// toEpoch gives nothing for a text that is no time.
func toEpoch(_ *Env, arguments []value.Value) (value.Value, error) {
	parsed, ok := isotime.Parse(arguments[0].Text())
	if !ok {
		return value.Value{}, nil
	}
	return decimal{units: parsed.Unix()}.plus(decimal{units: int64(parsed.Nanosecond()), scale: 9}).value()
}

// ReadClock reports whether the statement has asked for the time.
func (env *Env) ReadClock() bool { return !env.now.Missing() }
