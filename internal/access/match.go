package access

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
)

// match is how well a condition binds one key.
//
// The tests at the top of the condition are shared by every lookup, and at most
// one OR among them supplies the branches. Nothing is multiplied out, so
// planning is linear in the condition, whatever its form.
type match struct {
	shared   keyTests
	branches []branch
	or       int // which conjunct gave the branches, or -1
	// score is that of the weakest branch: two for each attribute bound by equality,
	// and one for a range. It is 0 unless every branch has the whole partition key.
	score int
}

func matchKey(key schema.Key, conjuncts []*expr.Condition) match {
	shared := testsOn(key, conjuncts)
	depth, score := bind(key, shared, nil)
	best := match{shared: shared, branches: []branch{{depth: depth}}, or: -1, score: score}
	for i, conjunct := range conjuncts {
		if conjunct.Op != expr.Or || conjunct.KeyTest() != nil {
			continue
		}
		candidate := match{shared: shared, or: i, score: 2 * len(key.Attributes)}
		for _, alternative := range conjunct.Terms {
			own := testsOn(key, alternative.Split(expr.And))
			depth, score := bind(key, shared, own)
			candidate.branches = append(candidate.branches, branch{tests: own, depth: depth})
			candidate.score = min(candidate.score, score)
		}
		if candidate.score > best.score {
			best = candidate
		}
	}
	return best
}

func testsOn(key schema.Key, conjuncts []*expr.Condition) keyTests {
	tests := make(keyTests, len(key.Attributes))
	for _, conjunct := range conjuncts {
		if test, position := keyTestOn(key, conjunct); position >= 0 {
			// Equalities go first, where bind looks for them.
			tests[position] = append(tests[position], test)
			if test.IsEquality() {
				last := len(tests[position]) - 1
				tests[position][0], tests[position][last] = test, tests[position][0]
			}
		}
	}
	return tests
}

// keyTestOn returns the condition as a test of one of the key's attributes,
// and that attribute's position, or else -1.
func keyTestOn(key schema.Key, c *expr.Condition) (*expr.Condition, int) {
	test := c.KeyTest()
	if test == nil {
		return nil, -1
	}
	return test, key.Position(test.Operands[0].Path.Attribute)
}

// bind returns how many leading attributes of the key the tests bind, and the score.
func bind(key schema.Key, shared, own keyTests) (depth, score int) {
	for i := range key.Attributes {
		tests := shared[i]
		if own != nil && len(own[i]) > 0 && (len(tests) == 0 || own[i][0].IsEquality()) {
			tests = own[i]
		}
		switch {
		case len(tests) > 0 && tests[0].IsEquality():
			continue
		case i < key.Partitions:
			return 0, 0
		case len(tests) > 0:
			return i + 1, 2*i + 1
		default:
			return i, 2 * i
		}
	}
	return len(key.Attributes), 2 * len(key.Attributes)
}

// divide splits the condition into what the lookups use, and what they do not fully enforce.
func (m *match) divide(key schema.Key, conjuncts []*expr.Condition) (keyCondition, filter *expr.Condition) {
	depth := slices.MinFunc(m.branches, func(a, b branch) int { return a.depth - b.depth }).depth
	var used, left []*expr.Condition
	for i, conjunct := range conjuncts {
		if i == m.or {
			narrowed, exact := m.narrow(key, conjunct)
			used = append(used, narrowed)
			if !exact {
				left = append(left, conjunct)
			}
		} else if _, position := keyTestOn(key, conjunct); position >= 0 && position < depth {
			used = append(used, conjunct)
		} else {
			left = append(left, conjunct)
		}
	}
	return expr.Join(expr.And, used), expr.Join(expr.And, left)
}

// narrow returns the part of the OR that its branches enforce, and whether that is all of it.
func (m *match) narrow(key schema.Key, or *expr.Condition) (narrowed *expr.Condition, exact bool) {
	exact = true
	alternatives := make([]*expr.Condition, len(or.Terms))
	for i, alternative := range or.Terms {
		all := alternative.Split(expr.And)
		used := slices.DeleteFunc(slices.Clone(all), func(c *expr.Condition) bool {
			_, position := keyTestOn(key, c)
			return position < 0 || position >= m.branches[i].depth
		})
		alternatives[i] = expr.Join(expr.And, used)
		exact = exact && len(used) == len(all)
	}
	return expr.Join(expr.Or, alternatives), exact
}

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
