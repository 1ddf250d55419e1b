package value

import (
	"fmt"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
)

// String returns v as a literal of the language, which reads back as v.
func (v Value) String() string {
	var parts []string
	switch v.kind {
	case KindString:
		return quote.String(v.data)
	case KindNumber:
		return v.data
	case KindBinary:
		return fmt.Sprintf("X'%X'", v.data)
	case KindBool:
		if v.Bool() {
			return "TRUE"
		}
		return "FALSE"
	case KindMap:
		return v.Item().String()
	case KindList, KindStringSet, KindNumberSet, KindBinarySet:
		for element := range v.Elements() {
			parts = append(parts, element.String())
		}
		if v.kind == KindList {
			return "[" + strings.Join(parts, ", ") + "]"
		}
		return "<<" + strings.Join(parts, ", ") + ">>"
	default:
		return v.kind.String()
	}
}

// String returns the item as a map literal of the language.
func (it Item) String() string {
	var parts []string
	for name, v := range it.All() {
		parts = append(parts, quote.String(name)+": "+v.String())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
