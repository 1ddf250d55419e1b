package grammar

// NewTable follows CREATE.
//
//	TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY, LOCAL INDEX by_year (year NUMBER))
type NewTable struct {
	IfNotExists bool           `parser:"'TABLE' ((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        Name           `parser:"@@"`
	Elements    []TableElement `parser:"( '(' @@ (',' @@)* ')'"`
	Like        *Name          `parser:"| 'LIKE' @@ )"`
	Throughput  *Throughput    `parser:"(@@ | 'ON' 'DEMAND')?"`
	Options     *Options       `parser:"('WITH' @@)?"`
}

// Options is some options in parentheses.
type Options struct {
	List []Option `parser:"'(' @@ (',' @@)* ')'"`
}

// Option gives a name a value. The planner knows which names there are.
//
//	ttl = 'expires'
type Option struct {
	Name  Name    `parser:"@@ '='"`
	Value Literal `parser:"@@"`
}

// TableElement is one entry in a table's parentheses. The lookahead keeps
// primary, local, global and index free as names of attributes.
type TableElement struct {
	PrimaryKey *Key         `parser:"  (?= 'PRIMARY' 'KEY') 'PRIMARY' 'KEY' @@"`
	Index      *InlineIndex `parser:"| (?= ('LOCAL' | 'GLOBAL') ('SECONDARY' | 'INDEX') | 'INDEX' (Word | NameOnly) '(' (?! Number)) @@"`
	Attribute  *Attribute   `parser:"| @@"`
}

// Attribute declares an attribute, and perhaps its part in the table's key.
//
//	album STRING PARTITION KEY
type Attribute struct {
	Name      Name `parser:"@@"`
	Type      Type `parser:"@@"`
	Partition bool `parser:"( @('PARTITION' | 'HASH' | 'PRIMARY') 'KEY'"`
	Sort      bool `parser:"| @('SORT' | 'RANGE') 'KEY'"`
	NotNull   bool `parser:"| @'NOT' 'NULL'"`
	Rely      bool `parser:"  @'RELY'? )*"`
}

// Type is a type in any of its spellings. A length, as in VARCHAR(20), is ignored.
type Type struct {
	node
	Name string `parser:"@( 'STRING' | 'NUMBER' | 'BINARY' | 'BOOLEAN' | 'LIST' | 'MAP' | 'TEXT' | 'VARCHAR' | 'CHAR' | 'INT' | 'INTEGER' | 'BIGINT' | 'DECIMAL' | 'NUMERIC' | 'FLOAT' | 'DOUBLE' | 'REAL' | 'BLOB' | 'BOOL' | 'S' | 'N' | 'B' | 'L' | 'M' | 'SS' | 'NS' | 'BS' )"`
	Set  bool   `parser:"('(' Number (',' Number)? ')')? @'SET'?"`
}

// TypedName is an attribute in a key or a list of columns, with or without its type.
type TypedName struct {
	Name Name  `parser:"@@"`
	Type *Type `parser:"@@?"`
}

// Key lists the partition attributes, then the sort attributes.
//
//	(singer, title)
//	((country, city), year NUMBER, title)
type Key struct {
	node
	Partition []TypedName `parser:"'(' ( '(' @@ (',' @@)* ')' | @@ )"`
	Sort      []TypedName `parser:"(',' @@)* ')'"`
}

// IndexKind introduces an index. With neither word, a new index is global.
type IndexKind struct {
	node
	Local  bool `parser:"( ( @'LOCAL'"`
	Global bool `parser:"  | @'GLOBAL' ) 'SECONDARY'? 'INDEX' | 'INDEX' )"`
}

// IndexBody is what defines an index.
//
//	(singer, title) PROJECTION INCLUDE (year) THROUGHPUT (READ 5, WRITE 5)
type IndexBody struct {
	Key          Key         `parser:"@@"`
	Projection   *Projection `parser:"( @@"`
	Throughput   *Throughput `parser:"| @@"`
	KeysTogether bool        `parser:"| @'KEYS' 'TOGETHER'"`
	Rely         bool        `parser:"  @'RELY'? )*"`
}

// InlineIndex is an index in CREATE TABLE or ALTER TABLE.
//
//	GLOBAL INDEX by_singer (singer, title)
type InlineIndex struct {
	Kind IndexKind `parser:"@@"`
	Name Name      `parser:"@@"`
	Body IndexBody `parser:"@@"`
}

// NewIndex follows CREATE. A local index parses, so that the planner can explain why not.
//
//	GLOBAL INDEX by_singer ON songs (singer, title)
type NewIndex struct {
	Kind        IndexKind `parser:"@@"`
	IfNotExists bool      `parser:"((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        Name      `parser:"@@"`
	Table       Name      `parser:"'ON' @@"`
	Body        IndexBody `parser:"@@"`
}

// Projection says which attributes an index holds besides the keys.
type Projection struct {
	node
	KeysOnly bool   `parser:"'PROJECTION' ( 'ALL' | @'KEYS_ONLY'"`
	Include  []Name `parser:"             | 'INCLUDE' '(' @@ (',' @@)* ')' )"`
}

// Throughput provisions units a second.
//
//	THROUGHPUT (READ 5, WRITE 5)
type Throughput struct {
	node
	Read  Literal `parser:"'THROUGHPUT' '(' 'READ' @@"`
	Write Literal `parser:"',' 'WRITE' @@ ')'"`
}

// DropTable follows DROP.
//
//	TABLE IF EXISTS songs
type DropTable struct {
	IfExists bool `parser:"'TABLE' ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     Name `parser:"@@"`
}

// DropIndex follows DROP.
//
//	INDEX by_singer ON songs
type DropIndex struct {
	Kind     IndexKind `parser:"@@"`
	IfExists bool      `parser:"((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     Name      `parser:"@@"`
	Table    *Name     `parser:"('ON' @@)?"`
}

// AlterTable follows ALTER.
//
//	TABLE songs SET ON DEMAND
type AlterTable struct {
	Name       Name            `parser:"'TABLE' @@"`
	Throughput *Throughput     `parser:"( 'SET' ( @@"`
	Options    *Options        `parser:"        | @@"`
	OnDemand   bool            `parser:"        | @'ON' 'DEMAND' )"`
	Add        *InlineIndex    `parser:"| 'ADD' @@"`
	Drop       *DropIndex      `parser:"| 'DROP' @@"`
	Attribute  *AlterAttribute `parser:"| 'ALTER' @@ )"`
}

// AlterAttribute makes a promise about an attribute, or takes it back.
//
//	kind SET NOT NULL
type AlterAttribute struct {
	Name Name `parser:"((?= 'COLUMN' (Word | NameOnly) ('SET' | 'DROP')) 'COLUMN')? @@"`
	Rely bool `parser:"( 'SET' 'NOT' 'NULL' @'RELY'?"`
	Drop bool `parser:"| @'DROP' 'NOT' 'NULL' )"`
}

// AlterIndex follows ALTER.
//
//	INDEX by_singer ON songs SET THROUGHPUT (READ 5, WRITE 5)
type AlterIndex struct {
	Kind             IndexKind  `parser:"@@"`
	Name             Name       `parser:"@@"`
	Table            *Name      `parser:"('ON' @@)?"`
	Throughput       Throughput `parser:"( 'SET' ( @@"`
	SetKeysTogether  bool       `parser:"        | @'KEYS' 'TOGETHER'"`
	Rely             bool       `parser:"          @'RELY'? )"`
	DropKeysTogether bool       `parser:"| 'DROP' @'KEYS' 'TOGETHER' )"`
}
