package partiql

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/keyql/keyql/internal/wire/binding"
)

// The grammar is left-factored, so parsing is linear. A tree holds no value: a Literal
// token is the position of a string, a number or a parameter among those of its statement.

type statement struct {
	Select *selection `parser:"  @@"`
	Exists *selection `parser:"| 'EXISTS' '(' @@ ')'"`
	Insert *insertion `parser:"| @@"`
	Update *update    `parser:"| @@"`
	From   *fromFirst `parser:"| @@"`
	Delete *deletion  `parser:"| @@"`
}

type selection struct {
	Columns []column   `parser:"'SELECT' ( '*' | @@ (',' @@)* )"`
	From    target     `parser:"'FROM' @@"`
	Where   *condition `parser:"('WHERE' @@)?"`
	Order   []ordering `parser:"('ORDER' 'BY' @@ (',' @@)*)?"`
}

type column struct {
	Start cursor  `parser:"@@"`
	Value operand `parser:"@@"`
	Alias string  `parser:"('AS'? @(Word | Quoted))?"`
}

// cursor is the number of the token that follows. Unlike a position, it is the same for every statement of a shape.
type cursor int

// Parse implements participle.Parseable.
func (c *cursor) Parse(stream *lexer.PeekingLexer) error {
	*c = cursor(stream.Cursor())
	return nil
}

type target struct {
	Table string `parser:"@(Word | Quoted)"`
	Index string `parser:"('.' @(Word | Quoted))?"`
	Alias string `parser:"('AS'? @(Word | Quoted))?"`
}

type ordering struct {
	Path       path `parser:"@@"`
	Descending bool `parser:"('ASC' | @'DESC')?"`
}

type insertion struct {
	Into target   `parser:"'INSERT' 'INTO' @@"`
	Item constant `parser:"'VALUE' @@"`
}

type update struct {
	Table     target     `parser:"'UPDATE' @@"`
	Clauses   []clause   `parser:"@@ @@*"`
	Where     *condition `parser:"('WHERE' @@)?"`
	Returning *returning `parser:"@@?"`
}

// fromFirst is an update in another order.
type fromFirst struct {
	Table     target     `parser:"'FROM' @@"`
	Where     *condition `parser:"('WHERE' @@)?"`
	Clauses   []clause   `parser:"@@ @@*"`
	Returning *returning `parser:"@@?"`
}

type deletion struct {
	From      target     `parser:"'DELETE' 'FROM' @@"`
	Where     *condition `parser:"('WHERE' @@)?"`
	Returning *returning `parser:"@@?"`
}

type returning struct {
	Modified bool `parser:"'RETURNING' ('ALL' | @'MODIFIED')"`
	New      bool `parser:"('OLD' | @'NEW') '*'"`
}

type clause struct {
	Set    []assignment `parser:"  'SET'    @@ (',' @@)*"`
	Remove []path       `parser:"| 'REMOVE' @@ (',' @@)*"`
}

type assignment struct {
	Path  path `parser:"@@ '='"`
	Value sum  `parser:"@@"`
}

type sum struct {
	Left     operand  `parser:"@@"`
	Operator string   `parser:"( @('+' | '-')"`
	Right    *operand `parser:"  @@ )?"`
}

type condition = binding.Disjunction[test]

// test is also a sum alone, which must then be a function or something in parentheses.
type test struct {
	Nots     []string `parser:"@'NOT'*"`
	Left     sum      `parser:"@@"`
	Operator string   `parser:"( @Comparator"`
	Right    *sum     `parser:"  @@"`
	Is       *is      `parser:"| 'IS' @@"`
	Among    *among   `parser:"| @@ )?"`
}

type is struct {
	Not     bool `parser:"@'NOT'?"`
	Missing bool `parser:"(@'MISSING' | 'NULL')"`
}

type among struct {
	Not     bool      `parser:"@'NOT'?"`
	Between []operand `parser:"( 'BETWEEN' @@ 'AND' @@"`
	In      []operand `parser:"| 'IN' ( '[' @@ (',' @@)* ']' | '(' @@ (',' @@)* ')' ) )"`
}

type operand struct {
	Group    *condition `parser:"  '(' @@ ')'"`
	Call     *call      `parser:"| (?= (Word | 'EXISTS') '(') @@"`
	Path     *path      `parser:"| @@"`
	Constant *constant  `parser:"| @@"`
}

type call struct {
	Function  string    `parser:"@(Word | 'EXISTS')"`
	Arguments []operand `parser:"'(' ( '*' | @@ (',' @@)* ) ')'"`
}

type path struct {
	Attribute string `parser:"@(Word | Quoted)"`
	Steps     []step `parser:"@@*"`
}

type step struct {
	Key       string `parser:"  '.' @(Word | Quoted)"`
	Subscript int    `parser:"| '[' @Literal ']'"`
}

type constant struct {
	Scalar  *scalar    `parser:"  @@"`
	Keyword string     `parser:"| @('TRUE' | 'FALSE' | 'NULL')"`
	IsMap   bool       `parser:"| @'{'"`
	Entries []entry    `parser:"  (@@ (',' @@)*)? '}'"`
	IsSet   bool       `parser:"| @'<<'"`
	Members []constant `parser:"  (@@ (',' @@)*)? '>>'"`
	List    []constant `parser:"| '[' (@@ (',' @@)*)? ']'"`
}

type scalar struct {
	Sign    string `parser:"@('-' | '+')?"`
	Literal int    `parser:"@Literal"`
}

type entry struct {
	Name  int      `parser:"@Literal ':'"`
	Value constant `parser:"@@"`
}
