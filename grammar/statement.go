package grammar

// Statement is any statement. Exactly one field is set.
type Statement struct {
	Select        *Select      `parser:"(  @@"`
	Insert        *Insert      `parser:" | @@"`
	Update        *Update      `parser:" | @@"`
	Delete        *Delete      `parser:" | @@"`
	FromUpdate    *FromUpdate  `parser:" | @@"`
	Exists        *Exists      `parser:" | @@"`
	Explain       *Explain     `parser:" | @@"`
	CreateTable   *NewTable    `parser:" | 'CREATE' ( @@"`
	CreatePattern *NewPattern  `parser:"            | @@"`
	CreateIndex   *NewIndex    `parser:"            | @@ )"`
	DropTable     *DropTable   `parser:" | 'DROP'   ( @@"`
	DropPattern   *DropPattern `parser:"            | @@"`
	DropIndex     *DropIndex   `parser:"            | @@ )"`
	AlterTable    *AlterTable  `parser:" | 'ALTER'  ( @@"`
	AlterIndex    *AlterIndex  `parser:"            | @@ )"`
	Begin         bool         `parser:" | (@'BEGIN' 'TRANSACTION'? | @'START' 'TRANSACTION')"`
	Commit        bool         `parser:" | @'COMMIT' 'TRANSACTION'?"`
	Rollback      bool         `parser:" | @'ROLLBACK' 'TRANSACTION'?"`
	Show          *Show        `parser:" | @@"`
	Describe      *Name        `parser:" | ('DESCRIBE' | 'DESC') ((?= 'TABLE' (Word | NameOnly)) 'TABLE')? @@"`
	Check         *Name        `parser:" | 'CHECK' 'TABLE' @@"`
	Set           *Set         `parser:" | @@"`
	Wait          *Wait        `parser:" | @@"`
	ResetCapacity bool         `parser:" | 'RESET' ( @'CAPACITY'"`
	ResetDatabase bool         `parser:"           | @'DATABASE' )"`
	Truncate      *Name        `parser:" | 'TRUNCATE' ((?= 'TABLE' (Word | NameOnly)) 'TABLE')? @@"`
	Import        *Import      `parser:" | @@"`
	Export        *Export      `parser:" | @@"`
	Assert        *Assert      `parser:" | @@"`
	Assume        *Assume      `parser:" | @@"`
	Advise        bool         `parser:" | @'ADVISE'"`
	Design        *Design      `parser:" | @@"`
	Help          *Help        `parser:" | @@ ) ';'?"`
}

// Explain shows how a read or a write finds its items.
//
//	EXPLAIN ANALYZE SELECT * FROM songs WHERE singer = 'Lan'
type Explain struct {
	Analyze bool    `parser:"'EXPLAIN' @'ANALYZE'?"`
	Select  *Select `parser:"( @@"`
	Insert  *Insert `parser:"| @@"`
	Update  *Update `parser:"| @@"`
	Delete  *Delete `parser:"| @@ )"`
}

// Show lists something about the database.
//
//	SHOW INDEXES ON songs
type Show struct {
	Tables     bool            `parser:"'SHOW' ( @'TABLES'"`
	Indexes    bool            `parser:"| ( @('INDEXES' | 'INDEX')"`
	Capacity   bool            `parser:"  | @'CAPACITY'"`
	Cost       bool            `parser:"  | @'COST' )"`
	On         *Name           `parser:"    (('ON' | 'FROM') @@)?"`
	Create     *ShowCreate     `parser:"| @@"`
	Partitions *ShowPartitions `parser:"| @@"`
	Changes    *ShowChanges    `parser:"| @@"`
	Workload   bool            `parser:"| @'WORKLOAD'"`
	ByIndex    bool            `parser:"  @('BY' 'INDEX')?"`
	After      *Amount         `parser:"  ('AFTER' @@)?"`
	Hazards    bool            `parser:"| @'HAZARDS'"`
	Traffic    bool            `parser:"| @'TRAFFIC'"`
	All        bool            `parser:"| @'ALL'?"`
	Settings   bool            `parser:"  @'SETTINGS' )"`
}

// ShowCreate prints the definition of a table or an index.
//
//	SHOW CREATE TABLE songs AS TERRAFORM
//	SHOW CREATE INDEX by_singer ON songs AS JSON
type ShowCreate struct {
	Table  *Name  `parser:"'CREATE' ( 'TABLE' @@"`
	Index  *Name  `parser:"| 'INDEX' @@"`
	On     *Name  `parser:"  ('ON' @@)? )"`
	Format string `parser:"('AS' @('JSON' | 'CLOUDFORMATION' | 'TERRAFORM'))?"`
}

// ShowPartitions lists the largest partitions.
//
//	SHOW PARTITIONS ON songs USING INDEX by_singer LIMIT 5
type ShowPartitions struct {
	From  Source   `parser:"'PARTITIONS' ('ON' | 'FROM') @@"`
	Limit *Literal `parser:"('LIMIT' @@)?"`
}

// ShowChanges lists the last records of a table's stream.
//
//	SHOW CHANGES ON songs LIMIT 5
type ShowChanges struct {
	Table Name     `parser:"'CHANGES' ('ON' | 'FROM') @@"`
	Limit *Literal `parser:"('LIMIT' @@)?"`
}

// Set changes a setting.
//
//	SET gsi_lag = '2s'
type Set struct {
	Name   Name    `parser:"'SET' @@ ('=' | 'TO')"`
	Amount *Amount `parser:"( @@"`
	Word   *Name   `parser:"| @@ )"`
}

// Wait lets time pass.
//
//	WAIT 250ms
type Wait struct {
	Indexes bool    `parser:"'WAIT' ( 'FOR' @('INDEXES' | 'INDEX')"`
	Amount  *Amount `parser:"       | @@ )"`
}

// Amount is a value, perhaps with a unit: 250ms, 10GB, '2s'.
type Amount struct {
	node
	Value Literal `parser:"@@"`
	Unit  string  `parser:"@Word?"`
}

// Import reads items, or whole tables, from a file.
//
//	IMPORT INTO songs FROM 'songs.csv' DELIMITER ';' REPLACE
type Import struct {
	Model     bool        `parser:"'IMPORT' ( @'MODEL'"`
	Into      *Source     `parser:"         | 'INTO' @@ )"`
	File      Literal     `parser:"'FROM' @@"`
	Format    *Name       `parser:"( 'FORMAT' @@"`
	Columns   []TypedName `parser:"| 'COLUMNS' '(' ( @@"`
	Dates     []DateType  `parser:"  @@? (?= ',' | ')') (',' (?! ')'))? )+ ')'"`
	Delimiter *Literal    `parser:"| 'DELIMITER' @@"`
	Decimal   *Literal    `parser:"| 'DECIMAL' @@"`
	With      *Options    `parser:"| 'WITH' @@"`
	After     *Literal    `parser:"| 'AFTER' 'ITEM' @@"`
	PassOver  bool        `parser:"| @'ON' 'CONFLICT' 'DO' 'NOTHING'"`
	Replace   bool        `parser:"| @'REPLACE' )*"`
}

// DateType is the type DATE or EPOCH, of the column that it follows in COLUMNS.
type DateType struct {
	node
	Epoch bool   `parser:"('DATE' | @'EPOCH')"`
	Order string `parser:"@('DMY' | 'MDY')?"`
}

// Export writes a table, or a query's rows, to a file.
//
//	EXPORT (SELECT * FROM songs WHERE singer = 'Lan') TO 'lan.csv'
type Export struct {
	Select *Select `parser:"'EXPORT' ( '(' @@ ')'"`
	Table  *Source `parser:"         | @@ )"`
	File   Literal `parser:"'TO' @@"`
	Format *Name   `parser:"('FORMAT' @@)?"`
}

// Help explains a topic.
//
//	HELP indexes
type Help struct {
	Topic []string `parser:"'HELP' @(Word | Reserved | 'NULL')*"`
}

// WritesItems reports whether the statement is one that a transaction queues.
func (s *Statement) WritesItems() bool {
	return s.Insert != nil || s.Update != nil || s.FromUpdate != nil || s.Delete != nil || s.Exists != nil
}

// ExportedTable returns the table that the statement exports, or "" if it exports none.
func (s *Statement) ExportedTable() string {
	if s.Export == nil {
		return ""
	}
	query := s.Export.Select
	if query == nil {
		return s.Export.Table.Table.Text
	}
	for query.Inner != nil && query.Inner.Select != nil {
		query = query.Inner.Select
	}
	return query.From.Table.Text
}
