// Package items answers the protocol's calls on items.
package items

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// Service holds what lasts from one call to the next. The zero Service is ready for use.
type Service struct {
	tokens tokens
}

// Operations returns the service's operations by name.
func (s *Service) Operations() map[string]api.Prepare {
	return map[string]api.Prepare{
		"GetItem":            getItem,
		"PutItem":            writeItem(backend.Put),
		"UpdateItem":         writeItem(backend.Update),
		"DeleteItem":         writeItem(backend.Delete),
		"Query":              query,
		"Scan":               scan,
		"BatchGetItem":       batchGetItem,
		"BatchWriteItem":     batchWriteItem,
		"TransactGetItems":   transactGetItems,
		"TransactWriteItems": s.transactWriteItems,

		"ExecuteStatement":      executeStatement,
		"BatchExecuteStatement": batchExecuteStatement,
		"ExecuteTransaction":    s.executeTransaction,
	}
}

const keyMismatch = "The provided key element does not match the schema"

var errKeyMismatch = api.Validation(keyMismatch)

// checkKey refuses a key that is not exactly the table's.
func checkKey(table *schema.Table, key value.Item) error {
	err := table.CheckKey(key)
	if fault.Is(err, fault.KeyMissing) || fault.Is(err, fault.KeyType) || table.Position(nil, key) != key {
		return errKeyMismatch
	}
	return err
}

// actions returns a list of them, or none if there are too many to be worth reading.
func actions(request api.Object, member string, most int) []api.Object {
	request.Require(member)
	request.Length(member, 1, most)
	if request.Len(member) > most {
		return nil
	}
	return request.Objects(member)
}
