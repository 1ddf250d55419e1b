package expr

// KeyTest returns the condition in a form that a key lookup can enforce, or
// nil if it has none. An OR of equalities on one attribute becomes an IN.
func (c *Condition) KeyTest() *Condition {
	switch c.Op {
	case Equal, In, Less, LessEqual, Greater, GreaterEqual, Between, BeginsWith:
		subject := &c.Operands[0]
		if subject.IsAttribute(subject.Path.Attribute) && allLiteral(c.Operands[1:]) {
			return c
		}
	case Or:
		in := &Condition{Op: In}
		for _, term := range c.Terms {
			if !term.IsEquality() || term.KeyTest() == nil || !term.Operands[0].Path.Equal(c.Terms[0].Operands[0].Path) {
				return nil
			}
			in.Operands = append(in.Operands, term.Operands[min(1, len(in.Operands)):]...)
		}
		return in
	}
	return nil
}

// IsEquality reports whether the condition is = or IN.
func (c *Condition) IsEquality() bool { return c.Op == Equal || c.Op == In }
