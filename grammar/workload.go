package grammar

// NewPattern names a read or a write that an application makes at some rate. It follows CREATE.
//
//	CREATE PATTERN by_singer RATE 200/s AS SELECT * FROM songs WHERE singer = 'singer ' || zipf(500)
type NewPattern struct {
	Replace     bool          `parser:"@('OR' 'REPLACE')? 'PATTERN'"`
	Name        Name          `parser:"@@"`
	Calls       Literal       `parser:"'RATE' @@"`
	Per         Name          `parser:"'/' @@"`
	Body        *PatternBody  `parser:"'AS' ( @@"`
	Transaction []PatternBody `parser:"| '(' ( @@ (?= ';' | ')') ';'? )+ ')' )"`
}

// PatternBody is a pattern's statement, or one of its transaction's.
type PatternBody struct {
	node
	Select *Select `parser:"  @@"`
	Insert *Insert `parser:"| @@"`
	Update *Update `parser:"| @@"`
	Delete *Delete `parser:"| @@"`
	Exists *Exists `parser:"| @@"`
}

// Assume says how large a table is in production.
//
//	ASSUME orders HAS 50000000 ITEMS AND 4 DISTINCT status
type Assume struct {
	Table    Name              `parser:"'ASSUME' @@"`
	Items    Literal           `parser:"'HAS' @@ ('ITEMS' | 'ITEM')"`
	Distinct []AssumedDistinct `parser:"('AND' @@)*"`
}

// AssumedDistinct is how many values an attribute has.
type AssumedDistinct struct {
	Values    Literal `parser:"@@ 'DISTINCT'"`
	Attribute Name    `parser:"@@"`
}

// DropPattern follows DROP.
//
//	DROP PATTERN by_singer
type DropPattern struct {
	IfExists bool `parser:"'PATTERN' ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     Name `parser:"@@"`
}

// Design searches for the best keys and indexes.
//
//	DESIGN orders, users AS SCRIPT
type Design struct {
	Tables []Name `parser:"'DESIGN' ((?! 'AS' 'SCRIPT') @@ (',' @@)*)?"`
	Script bool   `parser:"@('AS' 'SCRIPT')?"`
}

// Assert fails unless every row of a statement meets a condition.
//
//	ASSERT headroom > 2 FROM (SHOW WORKLOAD BY INDEX)
type Assert struct {
	node
	Condition Condition  `parser:"'ASSERT' @@"`
	Rows      *Statement `parser:"'FROM' '(' @@ ')'"`
}
