package grammar

// Select reads items. The lookahead keeps consistent and count free as names.
//
//	SELECT title AS song FROM songs USING INDEX by_type WHERE album = 'a1' ORDER BY type DESC LIMIT 3
type Select struct {
	node
	Leading    *Consistent `parser:"'SELECT' ((?= 'CONSISTENT' ('*' | (?! 'AS') Word | NameOnly | Distinct | OpensCase)) @@)?"`
	Distinct   bool        `parser:"( @Distinct"`
	DistinctOn []Operand   `parser:"  ((?= 'ON' '(') 'ON' '(' @@ (',' @@)* ')')? )?"`
	Outputs    []Output    `parser:"@@ (',' @@)*"`
	HasFrom    bool        `parser:"( @'FROM'"`
	Series     *Series     `parser:"  ( (?= 'GENERATE_SERIES' '(') @@"`
	Inner      *Statement  `parser:"  | '(' @@ ')' ('AS' (Word | NameOnly))?"`
	From       Source      `parser:"  | @@ ) )?"`
	AfterUsing *Consistent `parser:"@@?"`
	Where      *Condition  `parser:"('WHERE' @@)?"`
	Group      []Operand   `parser:"('GROUP' 'BY' @@ (',' @@)*)?"`
	Having     *Condition  `parser:"('HAVING' @@)?"`
	Order      []Ordering  `parser:"('ORDER' 'BY' @@ (',' @@)*)?"`
	Limit      *Literal    `parser:"( 'LIMIT' @@"`
	Page       *Page       `parser:"| @@ )?"`
	Trailing   *Consistent `parser:"( @@"`
	AllowScan  bool        `parser:"| @'ALLOW' 'SCAN' )*"`
}

// Output is one entry in the list after SELECT.
type Output struct {
	node
	Star  bool     `parser:"( @'*'"`
	Value *Operand `parser:"| @@"`
	Alias *Name    `parser:"  ('AS' @@)? )"`
}

// Series is whole numbers, as rows with one attribute.
//
//	generate_series(1, 1000) AS n
type Series struct {
	node
	First Operand `parser:"'GENERATE_SERIES' '(' @@"`
	Last  Operand `parser:"',' @@ ')'"`
	Name  *Name   `parser:"('AS' @@)?"`
}

// Page asks for some rows, and for the key to go on after.
//
//	PAGE 20 AFTER {album: 'a1', title: 'One'}
type Page struct {
	node
	Size  Literal  `parser:"'PAGE' @@"`
	After *Literal `parser:"('AFTER' @@)?"`
}

// Exists is a condition that a transaction puts on an item that it does not change.
//
//	NOT EXISTS (SELECT * FROM albums WHERE album = 'a1' AND locked = TRUE)
type Exists struct {
	Not    bool   `parser:"@'NOT'? 'EXISTS'"`
	Select Select `parser:"'(' @@ ')'"`
}

// Consistent asks for a strongly consistent read, in any of three places.
type Consistent struct {
	node
	Word string `parser:"@'CONSISTENT'"`
}

// Ordering is one term of ORDER BY.
type Ordering struct {
	Value      Operand `parser:"@@"`
	Descending bool    `parser:"('ASC' | @'DESC')?"`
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
	Replace    bool        `parser:"('INSERT' | @'REPLACE')"`
	Into       Source      `parser:"'INTO' @@"`
	Columns    []Name      `parser:"('(' @@ (',' @@)* ')')?"`
	Rows       []Row       `parser:"( ('VALUES' | 'VALUE') @@ (',' @@)*"`
	Select     *Select     `parser:"| @@ )"`
	OnConflict *OnConflict `parser:"@@?"`
}

// OnConflict passes over the rows whose keys are taken.
type OnConflict struct {
	node
	Key []Name `parser:"'ON' 'CONFLICT' ('(' @@ (',' @@)* ')')? 'DO' 'NOTHING'"`
}

// Update changes items that exist; as UPSERT, it makes one that does not.
//
//	UPDATE songs SET plays = plays + 1 REMOVE draft WHERE album = 'a1' RETURNING NEW
type Update struct {
	Upsert bool           `parser:"('UPDATE' | @'UPSERT')"`
	Table  Source         `parser:"@@"`
	Change []UpdateClause `parser:"@@ @@*"`
	Scope  WriteScope     `parser:"@@"`
}

// FromUpdate is PartiQL's other order for an UPDATE.
//
//	FROM songs WHERE album = 'a1' SET plays = 0
type FromUpdate struct {
	Table  Source         `parser:"'FROM' @@"`
	Where  *Condition     `parser:"'WHERE' @@"`
	Change []UpdateClause `parser:"@@ @@*"`
	Scope  WriteScope     `parser:"(?! 'WHERE') @@"`
}

// AsUpdate returns the same statement in the usual order.
func (f *FromUpdate) AsUpdate() *Update {
	scope := f.Scope
	scope.Where = f.Where
	return &Update{Table: f.Table, Change: f.Change, Scope: scope}
}

// UpdateClause is one clause of UPDATE.
type UpdateClause struct {
	node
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
	Path  Path    `parser:"@@ '='"`
	Value Operand `parser:"@@"`
}

// Delta is one term of ADD or DELETE.
//
//	tags <<'live'>>
type Delta struct {
	node
	Path   Path    `parser:"@@"`
	Amount Operand `parser:"@@"`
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
	Bare     bool `parser:"'RETURNING' ( @'*'"`
	Modified bool `parser:"            | ('ALL' | @'MODIFIED')?"`
	New      bool `parser:"              ('OLD' | @'NEW') '*'? )"`
}
