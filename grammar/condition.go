package grammar

// Condition is one or more alternatives. OR binds loosest, then AND, then NOT:
//
//	a = 1 OR NOT b = 2 AND c = 3   means   a = 1 OR ((NOT b = 2) AND c = 3)
type Condition struct {
	node
	Or []Conjunction `parser:"@@ ('OR' @@)*"`
}

// Conjunction is one or more factors that must all hold.
type Conjunction struct {
	And []Factor `parser:"@@ ('AND' @@)*"`
}

// Factor is a negation, a condition in parentheses, or a test.
type Factor struct {
	Not   *Factor    `parser:"  'NOT' @@"`
	Group *Condition `parser:"| (?! OpensOperand) '(' @@ ')'"`
	Test  *Test      `parser:"| @@"`
}

// Test examines an operand. With nothing after it, the operand must be a call
// of a function that is true or false.
//
//	year NOT BETWEEN 1990 AND 1999
type Test struct {
	node
	Left     Operand   `parser:"@@"`
	Operator string    `parser:"( @('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=')"`
	Right    *Operand  `parser:"  @@"`
	Is       *Is       `parser:"| @@"`
	Not      bool      `parser:"| @'NOT'?"`
	Between  []Operand `parser:"  ( 'BETWEEN' @@ 'AND' @@"`
	In       []Operand `parser:"  | 'IN' ('(' @@ (',' @@)* ')' | '[' @@ (',' @@)* ']')"`
	Like     *Operand  `parser:"  | 'LIKE' @@"`
	Escape   *Operand  `parser:"    ('ESCAPE' @@)? ) )?"`
}

// Is tests for an absent attribute, or a stored NULL.
type Is struct {
	Not  bool `parser:"'IS' @'NOT'?"`
	Null bool `parser:"('MISSING' | @'NULL')"`
}

// Path leads to an attribute, or to a part of one.
//
//	credits.writers[0]
type Path struct {
	node
	Attribute Name   `parser:"@@"`
	Steps     []Step `parser:"@@*"`
}

// Step goes into a map by a key, or into a list by a position.
type Step struct {
	Key      *Name  `parser:"  '.' @@"`
	Position string `parser:"| '[' ( @Number"`
	Quoted   string `parser:"      | @String ) ']'"` // a key as a string, with its quotes
}
