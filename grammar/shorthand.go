package grammar

// fillShorthands sets the fields that have no tag. They say more simply what most statements
// say, and programs written before the language had expressions read only those.
func (s *Statement) fillShorthands() {
	if from := s.FromUpdate; from != nil {
		from.Scope.Where = from.Where
		s.Update, s.FromUpdate = &Update{Table: from.Table, Change: from.Change, Scope: from.Scope}, nil
	}
	s.Select.fillShorthands()
	s.Update.fillShorthands()
	if s.Explain != nil {
		s.Explain.Select.fillShorthands()
		s.Explain.Update.fillShorthands()
	}
	if s.Export != nil {
		s.Export.Select.fillShorthands()
	}
}

func (s *Select) fillShorthands() {
	if s == nil {
		return
	}
	for i := range s.Order {
		if path := s.Order[i].Value.Path; path != nil {
			s.Order[i].Path = *path
		}
	}
	if len(s.Outputs) == 1 {
		only := s.Outputs[0]
		s.All = only.Star
		if !only.Star && only.Value.Call != nil && only.Value.Call.Star {
			s.Count = &Count{Alias: only.Alias}
		}
	}
	var columns []Column
	for _, output := range s.Outputs {
		if output.Star || output.Value.Path == nil {
			return
		}
		columns = append(columns, Column{Path: *output.Value.Path, Alias: output.Alias})
	}
	s.Columns = columns
}

func (u *Update) fillShorthands() {
	if u == nil {
		return
	}
	for _, clause := range u.Change {
		for i := range clause.Set {
			clause.Set[i].fillShorthands()
		}
		for _, deltas := range [...][]Delta{clause.Add, clause.Delete} {
			for i := range deltas {
				if literal := deltas[i].Amount.Literal; literal != nil {
					deltas[i].Value = *literal
				}
			}
		}
	}
}

func (a *Assignment) fillShorthands() {
	switch next := a.Value.Next; {
	case next == nil:
		a.Left = a.Value
	case next.Next == nil && (next.Operator == "+" || next.Operator == "-"):
		a.Left, a.Operator, a.Right = a.Value.First.alone(), next.Operator, new(next.Term.alone())
	}
}

// alone returns the operand that is just the term.
func (t Term) alone() Operand {
	if t.Negated {
		return Operand{node: t.node, First: t}
	}
	return Operand{node: t.node, Literal: t.Literal, Call: t.Call, Path: t.Path, First: t}
}
