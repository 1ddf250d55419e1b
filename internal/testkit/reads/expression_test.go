package reads

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func TestExpressionsEqualAnIndependentEvaluation(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for range 150 {
			e, r := pick(w, w.numeric, w.textual)(3), pick(w, routes...)
			c := w.filtered(w.keyCondition(r))
			for k := range 2 { // the second run has the first one's plan, if that could be kept
				w.checkExpression("SELECT pk, sk, "+e.sql+" AS v"+r.where(c, k)+" ORDER BY pk, sk ALLOW SCAN", e, w.matching(r, c, k))
			}
		}
	})
}

func (w *world) checkExpression(statement string, e expression, items []value.Item) {
	var want []value.Item
	for _, item := range items {
		v, ok := e.eval(item)
		if !ok {
			if _, err := w.try(statement); !errors.Is(err, diag.InvalidValue) {
				w.Fatalf("%s\ngave %v, not invalid_value, for %s", statement, err, item)
			}
			return
		}
		want = append(want, rowOf([]string{"pk", "sk", "v"}, item.Get("pk"), item.Get("sk"), v))
	}
	w.wantRows(statement, w.must(statement).rows, want)
}

func rowOf(names []string, cells ...value.Value) value.Item {
	var attributes []value.Attribute
	for i, cell := range cells {
		attributes = append(attributes, value.Attribute{Name: names[i], Value: cell})
	}
	return value.NewItem(attributes...)
}

// expression is one as SQL and as Go, where false stands for the error invalid_value.
type expression struct {
	sql  string
	eval func(value.Item) (value.Value, bool)
}

func attribute(name string) expression {
	return expression{name, func(item value.Item) (value.Value, bool) { return item.Get(name), true }}
}

func constant(v value.Value) expression {
	return expression{v.String(), func(value.Item) (value.Value, bool) { return v, true }}
}

// call is missing unless each of its operands has one of the kinds.
func call(format string, kinds []value.Kind, f func([]value.Value) (value.Value, bool), operands ...expression) expression {
	for _, operand := range operands {
		format = strings.Replace(format, "$", operand.sql, 1)
	}
	return expression{format, func(item value.Item) (value.Value, bool) {
		var values []value.Value
		for _, operand := range operands {
			v, ok := operand.eval(item)
			if !ok {
				return v, false
			}
			values = append(values, v)
		}
		if slices.ContainsFunc(values, func(v value.Value) bool { return !slices.Contains(kinds, v.Kind()) }) {
			return value.Value{}, true
		}
		return f(values)
	}}
}

var numbers, texts, numbersOrTexts = []value.Kind{value.KindNumber}, []value.Kind{value.KindString}, []value.Kind{value.KindNumber, value.KindString}

func ratOf(v value.Value) *big.Rat {
	r, _ := new(big.Rat).SetString(v.Text())
	return r
}

func valueOf(r *big.Rat) (value.Value, bool) {
	if r == nil {
		return value.Value{}, false
	}
	v, err := value.ParseNumber(r.FloatString(300))
	return v, err == nil
}

// quotient rounds to 38 digits by way of a long binary fraction, nudged so that a half goes away from zero.
func quotient(a, b *big.Rat) *big.Rat {
	if b.Sign() == 0 {
		return nil
	}
	q := new(big.Float).SetPrec(1000).SetRat(new(big.Rat).Quo(a, b))
	r, _ := new(big.Rat).SetString(q.Add(q, new(big.Float).SetMantExp(q, -900)).Text('e', 37))
	return r
}

func truncated(r *big.Rat) *big.Rat {
	digits, _, _ := strings.Cut(r.FloatString(300), ".")
	t, _ := new(big.Rat).SetString(digits)
	return t
}

// towards returns the nearest whole number in the direction of a sign.
func towards(sign int, r *big.Rat) *big.Rat {
	t := truncated(r)
	if r.Cmp(t) == sign {
		t.Add(t, big.NewRat(int64(sign), 1))
	}
	return t
}

// arithmetic is done on fresh numbers, so it may overwrite them. A unary operation has b = a.
var arithmetic = []struct {
	format string
	apply  func(a, b *big.Rat) *big.Rat
}{
	{"($ + $)", func(a, b *big.Rat) *big.Rat { return a.Add(a, b) }},
	{"($ - $)", func(a, b *big.Rat) *big.Rat { return a.Sub(a, b) }},
	{"($ * $)", func(a, b *big.Rat) *big.Rat { return a.Mul(a, b) }},
	{"($ / $)", quotient},
	{"($ % $)", func(a, b *big.Rat) *big.Rat {
		if b.Sign() == 0 {
			return nil
		}
		return a.Sub(a, b.Mul(b, truncated(new(big.Rat).Quo(a, b))))
	}},
	{"(-($))", func(a, _ *big.Rat) *big.Rat { return a.Neg(a) }},
	{"abs($)", func(a, _ *big.Rat) *big.Rat { return a.Abs(a) }},
	{"floor($)", func(a, _ *big.Rat) *big.Rat { return towards(-1, a) }},
	{"ceil($)", func(a, _ *big.Rat) *big.Rat { return towards(1, a) }},
	{"round($, 2)", func(a, _ *big.Rat) *big.Rat {
		a.Add(a, big.NewRat(int64(a.Sign()), 200))
		return a.Quo(truncated(a.Mul(a, big.NewRat(100, 1))), big.NewRat(100, 1))
	}},
}

func (w *world) numeric(depth int) expression {
	switch choice := w.IntN(12); {
	case depth == 0 || choice == 0:
		return pick(w, attribute("n"), attribute("n"), attribute("sk"), attribute("x"), constant(w.number()))
	case choice == 1:
		return call("length($)", texts, func(v []value.Value) (value.Value, bool) { return whole(len([]rune(v[0].Text()))), true }, w.textual(depth-1))
	case choice == 2:
		return w.either(w.numeric(depth-1), w.numeric(depth-1))
	}
	operation := pick(w, arithmetic...)
	operands := make([]expression, strings.Count(operation.format, "$"))
	for i := range operands {
		operands[i] = w.numeric(depth - 1)
	}
	return call(operation.format, numbers, func(v []value.Value) (value.Value, bool) {
		return valueOf(operation.apply(ratOf(v[0]), ratOf(v[len(v)-1])))
	}, operands...)
}

func (w *world) textual(depth int) expression {
	if depth == 0 {
		return pick(w, attribute("s"), attribute("s"), attribute("x"), constant(w.text()))
	}
	inner, start, count := w.textual(depth-1), w.IntN(5)-1, w.IntN(7)
	of := func(format string, f func(string) string) expression {
		return call(format, texts, func(v []value.Value) (value.Value, bool) { return value.String(f(v[0].Text())), true }, inner)
	}
	return pick(w,
		of("lower($)", strings.ToLower),
		of("upper($)", strings.ToUpper),
		of("trim($)", func(s string) string { return strings.Trim(s, " ") }),
		of("repeat($, 2)", func(s string) string { return s + s }),
		of("replace($, 'a', 'ab')", func(s string) string { return strings.Join(strings.Split(s, "a"), "ab") }),
		of("split_part($, 'a', 2)", func(s string) string { return strings.Split(s+"a", "a")[1] }),
		of(fmt.Sprintf("substr($, %d, %d)", start, count), func(s string) (part string) {
			for i, r := range []rune(s) {
				if start <= i+1 && i+1 < start+count {
					part += string(r)
				}
			}
			return part
		}),
		call(fmt.Sprintf("lpad($, %d, 'éb')", count), numbersOrTexts, func(v []value.Value) (value.Value, bool) {
			text := []rune(v[0].Text())
			return value.String(string(append([]rune("ébébéb")[:max(0, count-len(text))], text...)[:count])), true
		}, inner),
		call("($ || $)", numbersOrTexts, func(v []value.Value) (value.Value, bool) { return value.String(v[0].Text() + v[1].Text()), true },
			inner, pick(w, w.numeric, w.textual)(depth-1)),
		w.either(inner, w.textual(0)))
}

// either evaluates only the operands that it needs.
func (w *world) either(a, b expression) expression {
	if w.IntN(3) == 0 {
		return expression{"coalesce(" + a.sql + ", " + b.sql + ")", func(item value.Item) (value.Value, bool) {
			if v, ok := a.eval(item); !ok || !v.Missing() && v != value.Null() {
				return v, ok
			}
			return b.eval(item)
		}}
	}
	pattern := value.String(w.text().Text() + pick(w, "", "%", "%a%"))
	like := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern.Text()) + "$")
	return expression{fmt.Sprintf("CASE WHEN s LIKE %s THEN %s ELSE %s END", pattern, a.sql, b.sql), func(item value.Item) (value.Value, bool) {
		if s := item.Get("s"); !s.Missing() && like.MatchString(s.Text()) {
			return a.eval(item)
		}
		return b.eval(item)
	}}
}
