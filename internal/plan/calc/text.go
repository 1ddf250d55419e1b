package calc

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func mapText(change func(string) string) func(*Env, []value.Value) (value.Value, error) {
	return func(_ *Env, arguments []value.Value) (value.Value, error) {
		return value.String(change(arguments[0].Text())), nil
	}
}

func concatenate(_ *Env, operands []value.Value) (value.Value, error) {
	left, right := operands[0].Text(), operands[1].Text()
	if err := checkSize(len(left) + len(right)); err != nil {
		return value.Value{}, err
	}
	return value.String(left + right), nil
}

func castToString(_ *Env, arguments []value.Value) (value.Value, error) {
	if arguments[0].Kind() == value.KindBool {
		return value.String(strconv.FormatBool(arguments[0].Bool())), nil
	}
	return value.String(arguments[0].Text()), nil
}

func length(_ *Env, arguments []value.Value) (value.Value, error) {
	return value.Int(int64(utf8.RuneCountInString(arguments[0].Text()))), nil
}

// amount returns an argument that counts characters, within bounds at which no arithmetic on it overflows.
func amount(v value.Value) int {
	n, _ := integerOf(v)
	return int(max(-math.MaxInt32/2, min(n, math.MaxInt32/2)))
}

// offsetOf returns where a text's nth character, from 0, starts; or its length if it has no such.
func offsetOf(text string, n int) int {
	for offset := range text {
		if n <= 0 {
			return offset
		}
		n--
	}
	return len(text)
}

// substr counts positions before the first too, as PostgreSQL does.
func substr(_ *Env, arguments []value.Value) (value.Value, error) {
	text, start := arguments[0].Text(), amount(arguments[1])-1
	if len(arguments) > 2 {
		count := amount(arguments[2])
		if count < 0 {
			return value.Value{}, diag.New(diag.InvalidValue, "substr takes a count from 0 up, not %s", arguments[2])
		}
		text = text[:offsetOf(text, start+count)]
	}
	return value.String(text[offsetOf(text, start):]), nil
}

func replace(_ *Env, arguments []value.Value) (value.Value, error) {
	text, old, replacement := arguments[0].Text(), arguments[1].Text(), arguments[2].Text()
	if old == "" {
		return arguments[0], nil
	}
	if err := checkSize(len(text) + strings.Count(text, old)*(len(replacement)-len(old))); err != nil {
		return value.Value{}, err
	}
	return value.String(strings.ReplaceAll(text, old, replacement)), nil
}

func splitPart(_ *Env, arguments []value.Value) (value.Value, error) {
	text, separator, n := arguments[0].Text(), arguments[1].Text(), amount(arguments[2])
	parts := []string{text}
	if separator != "" {
		parts = strings.Split(text, separator)
	}
	switch {
	case n == 0:
		return value.Value{}, diag.New(diag.InvalidValue, "split_part counts parts from 1, or from -1 at the end")
	case n > len(parts) || -n > len(parts):
		return value.String(""), nil
	case n < 0:
		return value.String(parts[len(parts)+n]), nil
	}
	return value.String(parts[n-1]), nil
}

func lpad(_ *Env, arguments []value.Value) (value.Value, error) {
	text, width, fill := arguments[0].Text(), amount(arguments[1]), " "
	if len(arguments) > 2 {
		fill = arguments[2].Text()
	}
	lacking := width - utf8.RuneCountInString(text)
	if lacking <= 0 || fill == "" {
		return value.String(text[:offsetOf(text, width)]), nil
	}
	fillLength := utf8.RuneCountInString(fill)
	times, part := lacking/fillLength, fill[:offsetOf(fill, lacking%fillLength)]
	if err := checkSize(times*len(fill) + len(part) + len(text)); err != nil {
		return value.Value{}, err
	}
	return value.String(strings.Repeat(fill, times) + part + text), nil
}

func repeat(_ *Env, arguments []value.Value) (value.Value, error) {
	text, times := arguments[0].Text(), max(0, amount(arguments[1]))
	if err := checkSize(len(text) * times); err != nil {
		return value.Value{}, err
	}
	return value.String(strings.Repeat(text, times)), nil
}
