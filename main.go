// Keyql is a SQL shell for DynamoDB tables and indexes.
package main

import (
	_ "embed"
	"os"

	"github.com/keyql/keyql/internal/cli"
)

//go:embed examples/songs.sql
var tour string

func main() { os.Exit(cli.Main(os.Args[1:], tour)) }
