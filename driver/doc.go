// Package driver registers keyql with database/sql. It exports nothing.
//
//	import _ "github.com/keyql/keyql/driver"
//
//	db, err := sql.Open("keyql", "music.db")
//
// The data source is "" or ":memory:" for memory, which that sql.DB's connections share; a
// file's path; or dynamodb://?region=NAME&profile=NAME&endpoint=URL, where each may be left out.
// An error of keyql's is a *diag.Error.
//
// # Values
//
// Each ? takes a Go value. A slice is a list, a map with string keys is a map, a
// struct is what encoding/json makes of it, and a value.Value or value.Item is itself.
// A json.Number is an exact number. A time.Time, wherever it stands, is RFC 3339 text in
// UTC with nine digits of fraction, so that times sort.
//
// A result is a string, []byte, bool, []any or map[string]any; a set is a value.Value.
// A number is an int64 if it is whole and fits, and otherwise a json.Number with every
// digit. Only scanning into a float rounds. NULL and a missing attribute are both nil.
//
// # Columns
//
// Named columns come in the statement's order, and their rows stream. Items need not be
// alike, so for SELECT * and RETURNING all rows are read first: the columns are the
// declared attributes, and then, sorted by name, every other that some row has.
//
// # Transactions
//
// A sql.Tx is DynamoDB's write transaction: its writes, each by full key, wait for Commit,
// so RowsAffected is an error and a failed condition is Commit's error. It cannot read a table.
// A write that was refused cancels the whole.
//
// Exec without arguments runs a whole script, which must end any transaction that it begins.
package driver
