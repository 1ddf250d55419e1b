// Keyql is a SQL shell for DynamoDB tables and indexes.
package main

import (
	"os"

	"github.com/keyql/keyql/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
