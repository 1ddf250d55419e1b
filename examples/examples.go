// Package examples holds the example scripts, and builds one of them into the program.
package examples

import _ "embed"

// Tour is the script that keyql tour runs.
//
//go:embed songs.sql
var Tour string
