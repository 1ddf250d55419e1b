package randomsql

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Condition is a WHERE clause as a tree, so that a test can evaluate it without the parser.
type Condition struct {
	Op       string      // as it is written, such as "AND", "<=", "NOT IN", "IS MISSING" or "contains"
	Terms    []Condition // of AND, OR and NOT
	Operands []Operand   // of the others
}

// Operand is a literal if it has a Value, and else a path or the size of one.
type Operand struct {
	Value value.Value
	Path  Path
	Size  bool
}

// Path is an attribute, with at most one step into it.
type Path struct {
	Attribute string
	Key       string // in a map, unless empty
	InList    bool
	Position  int
}

func (p Path) String() string {
	name := quote.Name(p.Attribute)
	switch {
	case p.InList:
		return fmt.Sprintf("%s[%d]", name, p.Position)
	case p.Key != "":
		return name + "." + quote.Name(p.Key)
	default:
		return name
	}
}

func (o Operand) String() string {
	switch {
	case !o.Value.Missing():
		return o.Value.String()
	case o.Size:
		return "size(" + o.Path.String() + ")"
	}
	return o.Path.String()
}

func (c Condition) String() string {
	switch c.Op {
	case "AND":
		return join(c.Terms, " AND ")
	case "OR":
		return "(" + join(c.Terms, " OR ") + ")"
	case "NOT":
		return "NOT (" + c.Terms[0].String() + ")"
	case "BETWEEN", "NOT BETWEEN":
		return fmt.Sprintf("%s %s %s", c.Operands[0], c.Op, join(c.Operands[1:], " AND "))
	case "IN", "NOT IN":
		return fmt.Sprintf("%s %s (%s)", c.Operands[0], c.Op, join(c.Operands[1:], ", "))
	case "IS MISSING", "IS NOT MISSING", "IS NULL", "IS NOT NULL":
		return c.Operands[0].String() + " " + c.Op
	case "begins_with", "contains", "attribute_exists", "attribute_not_exists", "attribute_type":
		return c.Op + "(" + join(c.Operands, ", ") + ")"
	}
	return join(c.Operands, " "+c.Op+" ")
}

// Condition returns a condition that usually lets the key be used, wholly or in part.
func (g *Generator) Condition(key Key) Condition {
	var terms []Condition
	switch n := g.IntN(10); {
	case n < 6:
		terms = g.keyTests(key.Attributes(), len(key.Partition))
	case n < 9: // some tests are shared, and the rest differ by branch
		shared := g.IntN(len(key.Attributes()))
		for _, name := range key.Attributes()[:shared] {
			terms = append(terms, g.equality(name))
		}
		terms = append(terms, g.branches(key.Attributes()[shared:], len(key.Partition)-shared))
		if g.chance(25) {
			terms = append(terms, g.bound(pick(g, key.Attributes()...)))
		}
	}
	for len(terms) == 0 || g.chance(30) {
		terms = append(terms, g.filter(2))
	}
	return g.combine("AND", terms)
}

func (g *Generator) branches(names []string, required int) Condition {
	branches := make([]Condition, 2+g.IntN(2))
	for i := range branches {
		tests := g.keyTests(names, required)
		if len(tests) == 0 {
			tests = append(tests, g.bound(names[0]))
		}
		if g.chance(15) {
			tests = append(tests, g.filter(1))
		}
		branches[i] = g.combine("AND", tests)
	}
	return g.combine("OR", branches)
}

// keyTests fixes at least the required leading attributes, and may bound later ones.
func (g *Generator) keyTests(names []string, required int) []Condition {
	var tests []Condition
	for i, name := range names {
		if i < required || g.chance(30) {
			tests = append(tests, g.equality(name))
			if !g.chance(10) {
				continue
			}
		}
		for range pick(g, 0, 1, 1, 1, 2) {
			tests = append(tests, g.bound(name))
		}
	}
	return tests
}

func (g *Generator) combine(op string, terms []Condition) Condition {
	if len(terms) == 1 {
		return terms[0]
	}
	return Condition{Op: op, Terms: some(g, len(terms), terms)}
}

func test(op string, subject Path, values ...value.Value) Condition {
	c := Condition{Op: op, Operands: []Operand{{Path: subject}}}
	for _, v := range values {
		c.Operands = append(c.Operands, Operand{Value: v})
	}
	return c
}

func (g *Generator) equality(name string) Condition {
	subject := Path{Attribute: name}
	switch g.IntN(6) {
	case 0, 1:
		values := []value.Value{g.valueFor(name), g.valueFor(name), g.valueFor(name), g.valueFor(name)}
		return test("IN", subject, values[:1+g.IntN(4)]...)
	case 2:
		return g.combine("OR", []Condition{g.equality(name), g.equality(name)})
	}
	return test("=", subject, g.valueFor(name))
}

// bound returns a test that a sort key could serve.
func (g *Generator) bound(name string) Condition {
	subject := Path{Attribute: name}
	v := g.valueFor(name)
	if !v.Kind().Ordered() {
		v = g.Value(value.KindString)
	}
	switch n := g.IntN(7); {
	case n == 0:
		bounds := []value.Value{v, g.Value(v.Kind())}
		if g.chance(97) {
			slices.SortFunc(bounds, value.Compare)
		}
		return test("BETWEEN", subject, bounds...)
	case n <= 2 && v.Kind() != value.KindNumber:
		return test("begins_with", subject, v)
	}
	c := test(pick(g, "<", "<=", ">", ">="), subject, v)
	if g.chance(15) {
		slices.Reverse(c.Operands)
	}
	return c
}

// filter returns any condition, nested no deeper than given.
func (g *Generator) filter(depth int) Condition {
	if depth > 0 && g.chance(40) {
		if g.chance(40) {
			return Condition{Op: "NOT", Terms: []Condition{g.filter(depth - 1)}}
		}
		return g.combine(pick(g, "AND", "OR", "OR"), []Condition{g.filter(depth - 1), g.filter(depth - 1)})
	}
	subject := g.path()
	var c Condition
	switch g.IntN(10) {
	case 0:
		return test(pick(g, "IS MISSING", "IS NOT MISSING", "IS NULL", "IS NOT NULL",
			"attribute_exists", "attribute_not_exists"), subject)
	case 1:
		return test("attribute_type", subject, value.String(g.valueAt(subject).Kind().Code()))
	case 2:
		return test("contains", subject, g.Value(pick(g, value.KindString, value.KindNumber, value.KindBinary)))
	case 3:
		c = test(g.comparison(), subject, value.Int(g.Int64N(4)))
		c.Operands[0].Size = true
		return c
	case 4:
		if other := g.path(); other != subject {
			return Condition{Op: g.comparison(), Operands: []Operand{{Path: subject}, {Path: other}}}
		}
		return g.equality(subject.Attribute)
	case 5:
		return test(pick(g, "=", "<>", "!="), subject, g.valueAt(subject))
	case 6:
		return test(pick(g, "IN", "NOT IN"), subject, g.valueAt(subject), g.valueAt(subject))
	}
	c = g.bound(pick(g, slices.Concat(g.Key.Attributes(), scalars)...))
	if c.Op == "BETWEEN" && g.chance(50) {
		c.Op = "NOT BETWEEN"
	}
	return c
}

func (g *Generator) comparison() string { return pick(g, "=", "<>", "<", "<=", ">", ">=") }

func (g *Generator) path() Path {
	if g.chance(50) {
		return Path{Attribute: pick(g, slices.Concat(g.Key.Attributes(), scalars)...)}
	}
	return g.into(pick(g, nonKeys...))
}

// into returns the attribute or, often, a path into it if it has parts.
func (g *Generator) into(name string) Path {
	switch {
	case name == "list" && g.chance(60):
		return Path{Attribute: name, InList: true, Position: g.IntN(4)}
	case name == "map" && g.chance(60):
		return Path{Attribute: name, Key: pick(g, mapKeys...)}
	}
	return Path{Attribute: name}
}

func (g *Generator) valueAt(path Path) value.Value {
	if path.InList || path.Key != "" {
		return g.element()
	}
	return g.valueFor(path.Attribute)
}
