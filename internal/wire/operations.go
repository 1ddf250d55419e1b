package wire

import (
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/items"
	"github.com/keyql/keyql/internal/wire/streams"
	"github.com/keyql/keyql/internal/wire/tables"
)

// operation is one of the API's, with its name apart from its service's.
type operation struct {
	name   string
	answer api.Operation
}

const (
	tablesTarget  = "DynamoDB_20120810."
	streamsTarget = "DynamoDBStreams_20120810."
)

// operations returns every operation by its X-Amz-Target.
func operations() map[string]operation {
	all := map[string]operation{}
	add := func(service string, named map[string]api.Operation) {
		for name, answer := range named {
			all[service+name] = operation{name, answer}
		}
	}
	add(tablesTarget, new(items.Service).Operations())
	add(tablesTarget, tables.Operations())
	add(tablesTarget, unsupported())
	add(streamsTarget, streams.Operations())
	return all
}
