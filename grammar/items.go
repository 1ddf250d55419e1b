package grammar

// Select reads items. The lookahead keeps consistent and count free as names.
//
//	SELECT title AS song FROM songs USING INDEX by_type WHERE album = 'a1' ORDER BY type DESC LIMIT 3 CONSISTENT
type Select struct {
	node
	Leading    *Consistent `parser:"'SELECT' ((?= 'CONSISTENT' ('*' | (?! 'AS') Word | NameOnly)) @@)?"`
	All        bool        `parser:"( @'*'"`
	Count      *Count      `parser:"| (?= 'COUNT' '(') @@"`
	Columns    []Column    `parser:"| @@ (',' @@)* )"`
	From       Source      `parser:"'FROM' @@"`
	AfterUsing *Consistent `parser:"@@?"`
	Where      *Condition  `parser:"('WHERE' @@)?"`
	Order      []Ordering  `parser:"('ORDER' 'BY' @@ (',' @@)*)?"`
	Limit      *Literal    `parser:"('LIMIT' @@)?"`
	Trailing   *Consistent `parser:"( @@"`
	AllowScan  bool        `parser:"| @'ALLOW' 'SCAN' )*"`
}

// Consistent asks for a strongly consistent read, in any of three places.
type Consistent struct {
	node
	Word string `parser:"@'CONSISTENT'"`
}

// Count is COUNT(*).
type Count struct {
	Alias *Name `parser:"'COUNT' '(' '*' ')' ('AS' @@)?"`
}

// Column is one selected path.
type Column struct {
	Path  Path  `parser:"@@"`
	Alias *Name `parser:"('AS' @@)?"`
}

// Ordering is one term of ORDER BY.
type Ordering struct {
	Path       Path `parser:"@@"`
	Descending bool `parser:"('ASC' | @'DESC')?"`
}

// Source is a table, and perhaps the way to read it.
//
//	songs USING INDEX by_singer FETCH
//	songs.by_singer
type Source struct {
	node
	Table   Name  `parser:"@@"`
	Primary bool  `parser:"( (?= 'USING' 'PRIMARY') 'USING' @'PRIMARY' 'KEY'?"`
	Index   *Name `parser:"| ('USING' 'INDEX' | '.') @@"`
	Fetch   bool  `parser:"  @'FETCH'? )?"`
}

// Insert adds items; as REPLACE, it may overwrite them.
//
//	INSERT INTO songs (album, title) VALUES ('a1', 'One'), ('a1', 'Two')
//	REPLACE INTO songs VALUES {album: 'a1', title: 'One'}
type Insert struct {
	Replace bool   `parser:"('INSERT' | @'REPLACE')"`
	Into    Source `parser:"'INTO' @@"`
	Columns []Name `parser:"('(' @@ (',' @@)* ')')?"`
	Rows    []Row  `parser:"('VALUES' | 'VALUE') @@ (',' @@)*"`
}

// Update changes items that exist.
//
//	UPDATE songs SET plays = plays + 1 REMOVE draft WHERE album = 'a1' RETURNING NEW
type Update struct {
	Table  Source         `parser:"'UPDATE' @@"`
	Change []UpdateClause `parser:"@@ @@*"`
	Scope  WriteScope     `parser:"@@"`
}

// UpdateClause is one clause of UPDATE.
type UpdateClause struct {
	Set    []Assignment `parser:"  'SET'    @@ (',' @@)*"`
	Remove []Path       `parser:"| 'REMOVE' @@ (',' @@)*"`
	Add    []Delta      `parser:"| 'ADD'    @@ (',' @@)*"`
	Delete []Delta      `parser:"| 'DELETE' @@ (',' @@)*"`
}

// Assignment is one term of SET.
//
//	plays = if_not_exists(plays, 0) + 1
type Assignment struct {
	node
	Path     Path     `parser:"@@ '='"`
	Left     Operand  `parser:"@@"`
	Operator string   `parser:"( @('+' | '-')"`
	Right    *Operand `parser:"  @@ )?"`
}

// Delta is one term of ADD or DELETE.
//
//	tags <<'live'>>
type Delta struct {
	node
	Path  Path    `parser:"@@"`
	Value Literal `parser:"@@"`
}

// Delete removes items.
//
//	DELETE FROM songs WHERE album = 'a1' RETURNING OLD
type Delete struct {
	From  Source     `parser:"'DELETE' 'FROM' @@"`
	Scope WriteScope `parser:"@@"`
}

// WriteScope says which items UPDATE or DELETE touches, and what it returns.
type WriteScope struct {
	node
	Where     *Condition `parser:"('WHERE' @@)?"`
	AllowScan bool       `parser:"( @'ALLOW' 'SCAN'"`
	Returning *Returning `parser:"| @@ )*"`
}

// Returning asks for the items as they were, or as they are. PartiQL's ALL OLD * works too,
// and a bare * means what an UPDATE leaves or a DELETE removes.
type Returning struct {
	node
	Bare bool `parser:"'RETURNING' ( @'*'"`
	New  bool `parser:"            | 'ALL'? ('OLD' | @'NEW') '*'? )"`
}
