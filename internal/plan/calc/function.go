package calc

import (
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

// Function is one that gives a value: an operator, a function of keyql's, or one of DynamoDB's on any operand.
type Function struct {
	Name        string
	Usage       string // as in substr(text, start [, count]); empty for what is not called by name
	Description string
	Least, Most int  // how many arguments it takes
	Random      bool // whether it differs from one call to the next

	parameters []parameter // the last stands for any more
	apply      func(*Env, []value.Value) (value.Value, error)
	takesFirst func(value.Value) bool // for a function whose result is its first argument of some sort
}

// Any is the Most of a function that takes any number of arguments.
const Any = math.MaxInt

// parameter is the values that an argument may have.
type parameter struct {
	name    string
	accepts func(value.Value) bool
}

func ofKinds(name string, kinds ...value.Kind) parameter {
	return parameter{name, func(v value.Value) bool { return slices.Contains(kinds, v.Kind()) }}
}

var (
	aString   = ofKinds("a STRING", value.KindString)
	aNumber   = ofKinds("a NUMBER", value.KindNumber)
	aText     = ofKinds("a STRING or a NUMBER", value.KindString, value.KindNumber)
	aScalar   = ofKinds("a STRING, a NUMBER or a BOOLEAN", value.KindString, value.KindNumber, value.KindBool)
	someBytes = ofKinds("a STRING, a NUMBER or a BINARY", value.KindString, value.KindNumber, value.KindBinary)
	aList     = ofKinds("a LIST", value.KindList)
	aSet      = ofKinds("a set", value.KindStringSet, value.KindNumberSet, value.KindBinarySet)
	anything  = parameter{"a value", func(value.Value) bool { return true }}
	anInteger = parameter{"a whole NUMBER", func(v value.Value) bool { _, ok := integerOf(v); return ok }}
)

func (f *Function) parameter(i int) parameter { return f.parameters[min(i, len(f.parameters)-1)] }

func named(
	usage, description string, least, most int, apply func(*Env, []value.Value) (value.Value, error),
	parameters ...parameter,
) *Function {
	name, _, _ := strings.Cut(usage, "(")
	return &Function{
		Name: name, Usage: usage, Description: description, Least: least,
		Most: most, apply: apply, parameters: parameters,
	}
}

func (f *Function) drawn() *Function {
	f.Random = true
	return f
}

func (f *Function) firstThatIs(wanted func(value.Value) bool) *Function {
	f.takesFirst = wanted
	return f
}

func isPresent(v value.Value) bool { return !v.Missing() }

func isKnown(v value.Value) bool { return !v.Missing() && v != value.Null() }

// Functions are all that can be called by name and give a value, in the order that HELP lists them.
var Functions = []*Function{
	named("lower(text)", "the text in lower case", 1, 1, mapText(strings.ToLower), aString),
	named("upper(text)", "the text in upper case", 1, 1, mapText(strings.ToUpper), aString),
	named("trim(text)", "the text without white space at its ends", 1, 1, mapText(strings.TrimSpace), aString),
	named("length(text)", "its number of characters", 1, 1, length, aString),
	named("substr(text, start [, count])", "its characters from a position, counted from 1",
		2, 3, substr, aString, anInteger),
	named("replace(text, old, new)", "the text with new for each old", 3, 3, replace, aString),
	named("split_part(text, separator, n)", "its nth part, from the end if n is negative",
		3, 3, splitPart, aString, aString, anInteger),
	named("lpad(text, length [, fill])", "a text or a number, filled on the left or cut to a length",
		2, 3, lpad, aText, anInteger, aText),
	named("repeat(text, n)", "the text n times", 2, 2, repeat, aString, anInteger),
	named("abs(n)", "the number without its sign", 1, 1, abs, aNumber),
	named("floor(n)", "the whole number at or below it", 1, 1, floor, aNumber),
	named("ceil(n)", "the whole number at or above it", 1, 1, ceil, aNumber),
	named("round(n [, places])", "the nearest number with so many decimals; a half goes away from zero",
		1, 2, round, aNumber, anInteger),
	named("crc32(x)", "the IEEE checksum of its text, for shard numbers", 1, 1, checksum, someBytes),
	named("now()", "the seconds since 1970 on keyql's clock, once for each statement", 0, 0, now),
	named("from_epoch(seconds)", "that time in ISO 8601, in UTC", 1, 1, fromEpoch, aNumber),
	named("to_epoch(text)", "the seconds since 1970 of a time in ISO 8601", 1, 1, toEpoch, aString),
	named("uuid()", "a random UUID", 0, 0, uuid).drawn(),
	named("random()", "a number from 0 up to but not including 1", 0, 0, random).drawn(),
	named("random_int(low, high)", "a whole number from low to high, both included",
		2, 2, randomInt, anInteger).drawn(),
	named("pick(a, b, ...)", "one of its arguments, each as likely", 1, Any, pick, anything).drawn(),
	named("pick_together(a, b, ...)", "as pick, but the same position throughout a statement or a pattern's call",
		1, Any, pickTogether, anything).drawn(),
	named("zipf(n)", "a whole number k from 1 to n, with the weight 1/k", 1, 1, zipf, anInteger).drawn(),
	named("coalesce(a, b, ...)", "the first that is neither missing nor NULL", 1, Any, nil).firstThatIs(isKnown),
	named("if_not_exists(path, default)", "the attribute, or the default if it is missing",
		2, 2, nil).firstThatIs(isPresent),
	named("size(x)", "DynamoDB's size of a string, binary, list, map or set", 1, 1, size, anything),
	named("list_append(a, b)", "the two lists joined", 2, 2, listAppend, aList),
	named("set_add(set, members)", "the set with those members", 2, 2, combineSets(expr.Add), aSet),
	named("set_delete(set, members)", "the set without those members", 2, 2, combineSets(expr.Delete), aSet),
}

// Lookup returns the function with a name, in any case, or nil.
func Lookup(name string) *Function {
	if i := slices.IndexFunc(Functions, func(f *Function) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return Functions[i]
	}
	return nil
}

func unnamed(name string, apply func(*Env, []value.Value) (value.Value, error), parameters ...parameter) *Function {
	return &Function{Name: name, apply: apply, parameters: parameters}
}

// Operators are those that stand between two operands, by their symbols.
var Operators = map[string]*Function{
	"+":  unnamed("+", arithmetic(decimal.plus), aNumber),
	"-":  unnamed("-", arithmetic(decimal.minus), aNumber),
	"*":  unnamed("*", arithmetic(decimal.times), aNumber),
	"/":  unnamed("/", divide, aNumber),
	"%":  unnamed("%", remainder, aNumber),
	"||": unnamed("||", concatenate, aText),
}

// The functions that have a syntax of their own. MakeMap takes a key and a value in turn.
var (
	Negate       = unnamed("-", negate, aNumber)
	CastToString = unnamed("STRING", castToString, aScalar)
	CastToNumber = unnamed("NUMBER", castToNumber, aText)
	MakeList     = unnamed("[]", makeList, anything)
	MakeMap      = unnamed("{}", makeMap, anything)
	MakeSet      = unnamed("<<>>", makeSet, anything)
)

// maxValueBytes limits each value that is computed.
const maxValueBytes = 1 << 20

func checkSize(bytes int) error {
	if bytes <= maxValueBytes {
		return nil
	}
	return diag.New(diag.TooComplex,
		"this would make a value of more than 1 MB, which is the limit; an item holds 400 KB")
}

// Names returns the name of every function, condition and aggregate.
func Names() (names []string) {
	for _, f := range expr.Functions {
		if f.Op != "" {
			names = append(names, f.Name)
		}
	}
	for _, f := range Functions {
		names = append(names, f.Name)
	}
	for _, a := range Aggregators {
		names = append(names, a.Name)
	}
	return names
}
