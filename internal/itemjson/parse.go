package itemjson

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/quote"
	"github.com/keyql/keyql/value"
)

// maxDepth is DynamoDB's limit on nesting. A top-level attribute is level 1.
const maxDepth = 32

// Parse reads one plain JSON object. Its errors have the code diag.InvalidValue
// and name the attribute at fault, if there is one.
func Parse(text string) (value.Item, error) {
	// Depth comes first, because gjson.Valid recurses.
	if offset, found := findTooDeep(text); found {
		return "", tooDeep(text[:offset+1])
	}
	if !gjson.Valid(text) {
		return "", syntaxError(text)
	}
	object := gjson.Parse(text)
	if !object.IsObject() {
		return "", diag.New(diag.InvalidValue, "expected a JSON object, such as {\"id\": 1}, but found %s", describe(object))
	}
	item, bad := parseObject(object)
	if bad != nil {
		return "", bad.explain()
	}
	return item, nil
}

// fault is a problem with one value. Its path grows as the parser unwinds.
type fault struct {
	path  string // steps such as .name and [0]
	cause error
}

func (f *fault) inAttribute(name string) *fault {
	f.path = "." + quote.Name(strings.ToValidUTF8(name, "\uFFFD")) + f.path
	return f
}

func (f *fault) explain() error {
	cause := diag.From(f.cause, diag.InvalidValue)
	return diag.New(diag.InvalidValue, "attribute %.200s: %s", f.path[1:], cause.Message).WithHint("%s", cause.Hint)
}

func parseObject(object gjson.Result) (value.Item, *fault) {
	attributes := make([]value.Attribute, 0, 16)
	var bad *fault
	object.ForEach(func(key, element gjson.Result) bool {
		var v value.Value
		if bad = checkText(key.Raw); bad == nil {
			v, bad = parseValue(&element)
		}
		if bad != nil {
			bad = bad.inAttribute(key.Str)
		}
		attributes = append(attributes, value.Attribute{Name: key.Str, Value: v})
		return bad == nil
	})
	if bad != nil {
		return "", bad
	}
	slices.SortFunc(attributes, func(a, b value.Attribute) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(attributes); i++ {
		if name := attributes[i].Name; name == attributes[i-1].Name {
			return "", (&fault{cause: errors.New("it is given twice")}).inAttribute(name)
		}
	}
	return value.NewItem(attributes...), nil
}

func parseArray(array gjson.Result) (value.Value, *fault) {
	var elements []value.Value
	var bad *fault
	array.ForEach(func(_, element gjson.Result) bool {
		var v value.Value
		if v, bad = parseValue(&element); bad != nil {
			bad.path = "[" + strconv.Itoa(len(elements)) + "]" + bad.path
		}
		elements = append(elements, v)
		return bad == nil
	})
	return value.List(elements...), bad
}

func parseValue(element *gjson.Result) (value.Value, *fault) {
	switch element.Type {
	case gjson.String:
		return value.String(element.Str), checkText(element.Raw)
	case gjson.Number:
		number, err := value.ParseNumber(element.Raw)
		if err != nil {
			return value.Value{}, &fault{cause: err}
		}
		return number, nil
	case gjson.True, gjson.False:
		return value.Bool(element.Type == gjson.True), nil
	case gjson.Null:
		return value.Null(), nil
	}
	if element.IsArray() {
		return parseArray(*element)
	}
	item, bad := parseObject(*element)
	return value.Map(item), bad
}

// checkText refuses a well-formed string literal that cannot be decoded without loss.
func checkText(literal string) *fault {
	if !utf8.ValidString(literal) {
		return &fault{cause: diag.New(diag.InvalidValue, "the text is not valid UTF-8").WithHint("save the file as UTF-8")}
	}
	for {
		at := strings.IndexByte(literal, '\\')
		if at < 0 {
			return nil
		}
		first, rest := cutEscape(literal[at:])
		if utf16.IsSurrogate(first) {
			var second rune
			if second, rest = cutEscape(rest); utf16.DecodeRune(first, second) == unicode.ReplacementChar {
				return &fault{cause: diag.New(diag.InvalidValue, `\u%04x is half of a surrogate pair`, first)}
			}
		}
		literal = rest
	}
}

// cutEscape removes a leading escape, and returns its code if it has the form \uXXXX.
func cutEscape(text string) (code rune, rest string) {
	switch {
	case strings.HasPrefix(text, `\u`):
		n, _ := strconv.ParseUint(text[2:6], 16, 16) // gjson.Valid has checked the digits
		return rune(n), text[6:]
	case strings.HasPrefix(text, `\`):
		return 0, text[2:]
	default:
		return 0, text
	}
}

// findTooDeep returns the offset of the first thing that is nested past the limit.
func findTooDeep(text string) (offset int, found bool) {
	if strings.Count(text, "{")+strings.Count(text, "[") <= maxDepth {
		return 0, false
	}
	depth, inString := -1, false // the item's own braces do not count
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == maxDepth && c > ' ' && c != '}' && c != ']':
			return i, true
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return 0, false
}

// tooDeep blames the attribute in which head, the start of an object, ends.
func tooDeep(head string) error {
	cause := diag.New(diag.InvalidValue, "lists and maps nest at most %d levels deep", maxDepth)
	object := gjson.Parse(head)
	if !object.IsObject() {
		return cause
	}
	var last string
	for key := range object.Keys() {
		last = key.Str
	}
	return (&fault{cause: cause}).inAttribute(last).explain()
}

// syntaxError asks encoding/json what is wrong, which gjson does not say.
func syntaxError(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		column := max(1, utf8.RuneCountInString(text[:syntax.Offset]))
		return diag.New(diag.InvalidValue, "not valid JSON at column %d: %w", column, err)
	}
	return diag.New(diag.InvalidValue, "not valid JSON")
}

func describe(found gjson.Result) string {
	switch found.Type {
	case gjson.JSON:
		return "an array"
	case gjson.String:
		return "a string"
	case gjson.Number:
		return "a number"
	default:
		return found.Raw
	}
}
