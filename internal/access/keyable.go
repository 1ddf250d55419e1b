package access

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
)

// Keyable returns the attributes that an index could look up for a condition: those
// it sets equal to values, and the others that it bounds. Each has the type of those values.
func Keyable(where *expr.Condition, kindOf expr.KindOf) (equalities, ranges []schema.Attribute) {
	seen := map[string]bool{}
	for _, equal := range [...]bool{true, false} {
		for _, test := range commonKeyTests(where) {
			a := schema.Attribute{Name: test.Operands[0].Path.Attribute, Kind: kindOf(&test.Operands[1])}
			mixed := slices.ContainsFunc(test.Operands[1:], func(o expr.Operand) bool { return kindOf(&o) != a.Kind })
			if test.IsEquality() != equal || mixed || !a.Kind.Ordered() || seen[a.Name] {
				continue
			}
			seen[a.Name] = true
			if equal {
				equalities = append(equalities, a)
			} else {
				ranges = append(ranges, a)
			}
		}
	}
	return equalities, ranges
}

// commonKeyTests returns the tests that every match must pass. Where each branch of an
// OR has a test of one kind on one attribute, the first branch's stands for them all.
func commonKeyTests(where *expr.Condition) (tests []*expr.Condition) {
	for _, conjunct := range where.Split(expr.And) {
		if test := conjunct.KeyTest(); test != nil {
			tests = append(tests, test)
		} else if conjunct.Op == expr.Or {
			tests = append(tests, commonTests(conjunct.Terms)...)
		}
	}
	return tests
}

func commonTests(branches []*expr.Condition) []*expr.Condition {
	type kind struct {
		attribute string
		equal     bool
	}
	kindOf := func(test *expr.Condition) kind { return kind{test.Operands[0].Path.Attribute, test.IsEquality()} }
	var common []*expr.Condition
	for i, branch := range branches {
		has := map[kind]bool{}
		for _, conjunct := range branch.Split(expr.And) {
			if test := conjunct.KeyTest(); test != nil {
				has[kindOf(test)] = true
				if i == 0 {
					common = append(common, test)
				}
			}
		}
		common = slices.DeleteFunc(common, func(test *expr.Condition) bool { return !has[kindOf(test)] })
	}
	return common
}
