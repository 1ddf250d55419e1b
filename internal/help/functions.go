package help

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/plan/calc"
)

// withFunctions puts the lists of functions and of aggregates where a topic asks for them.
func withFunctions(text string) string {
	var functions, aggregates []string
	for _, f := range calc.Functions {
		functions = append(functions, entry(f.Usage, f.Description))
	}
	for _, a := range calc.Aggregators {
		aggregates = append(aggregates, entry(a.Usage, a.Description))
	}
	return strings.NewReplacer(
		"{functions}", strings.Join(functions, "\n"),
		"{aggregates}", strings.Join(aggregates, "\n"),
	).Replace(text)
}

// entry wraps a description beside its usage.
func entry(usage, description string) string {
	const usageWidth, width = 31, 80
	var lines []string
	line := fmt.Sprintf("  %-*s", usageWidth, usage)
	for word := range strings.FieldsSeq(description) {
		if len(line)+len(word) >= width {
			lines = append(lines, line)
			line = strings.Repeat(" ", 2+usageWidth)
		}
		line += " " + word
	}
	return strings.Join(append(lines, line), "\n")
}

func isFunction(name string) bool {
	return slices.ContainsFunc(calc.Names(), func(known string) bool { return strings.EqualFold(known, name) })
}
