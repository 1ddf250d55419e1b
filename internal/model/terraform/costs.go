package terraform

import (
	"encoding/json"
	"errors"
	"regexp/syntax"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/keyql/keyql/internal/text/lazy"
)

// pairsCost is the work of comparing each of n things with every other.
func pairsCost(n int) float64 { return float64(n) * float64(n) / 8 }

// parsingCost is the work of reading a number, which is quadratic in its digits.
func parsingCost(digits int) float64 { return float64(digits) * float64(digits) / (1 << 14) }

// callCost returns the work of a call beyond one pass over its arguments and its result.
func callCost(name string, args []cty.Value) float64 {
	switch name {
	case "concat", "setintersection": // which look for a type that fits all their arguments
		size := 0
		for _, arg := range args {
			if arg.Type().IsCollectionType() {
				size += typeSize(arg.Type().ElementType())
			}
		}
		return pairsCost(size)
	case "trim":
		return float64(len(textAt(args, 0))) * float64(len(textAt(args, 1))) / 64
	case "regex":
		return matchingCost(textAt(args, 0), textAt(args, 1), false)
	case "regexall":
		return matchingCost(textAt(args, 0), textAt(args, 1), true)
	case "replace":
		if pattern, ok := betweenSlashes(textAt(args, 1)); ok {
			return matchingCost(pattern, textAt(args, 0), true)
		}
	case "jsondecode":
		return decodingCost(textAt(args, 0))
	}
	return 0
}

// textAt returns an argument, or "" if it is absent or no known string.
func textAt(args []cty.Value, i int) string {
	if i >= len(args) || args[i].Type() != cty.String || !args[i].IsKnown() || args[i].IsNull() {
		return ""
	}
	return args[i].AsString()
}

// matchingCost is for the worst case, in which the search for each match reads all the rest of the text.
func matchingCost(pattern, text string, everyMatch bool) float64 {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // the call reports it
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	cost := float64(len(program.Inst)) * float64(valueWork+len(text))
	if everyMatch {
		cost *= 1 + float64(len(text))/64
	}
	return cost
}

// decodingCost counts each byte once for each bracket around it, as the library reads it that often.
func decodingCost(text string) (cost float64) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for depth := 0; cost <= maxWork; {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			break // at the end, or at a fault that the call reports
		}
		cost += float64(depth) * float64(decoder.InputOffset()-start)
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if number, ok := token.(json.Number); ok {
			cost += parsingCost(len(number))
		}
	}
	return cost
}

var wideVerb = lazy.Regexp(`%[-+# .\d]*\d{4}`)

// checkGrowth refuses a call whose result could be too large to make and then weigh.
func checkGrowth(name string, args []cty.Value) error {
	bound := 0.0
	switch name {
	case "setproduct":
		combinations := 1.0
		for _, arg := range args {
			if arg.IsKnown() && !arg.IsNull() && arg.CanIterateElements() {
				combinations *= float64(arg.LengthInt())
				bound += float64(weigh(arg, maxWork)) / float64(max(arg.LengthInt(), 1))
			}
		}
		bound *= combinations
	case "join":
		for _, list := range args[1:] {
			if list.IsKnown() && !list.IsNull() {
				bound += float64(len(textAt(args, 0))) * float64(list.LengthInt())
			}
		}
	case "format", "formatlist", "replace":
		if name != "replace" && wideVerb().MatchString(textAt(args, 0)) {
			return errors.New("a width is over the limit of 999")
		}
		bound = float64(weigh(args[0], maxWork)) * float64(weigh(cty.TupleVal(args[1:]), maxWork))
	}
	if bound > maxWork {
		return errors.New("its result could expand past the limit")
	}
	return nil
}
