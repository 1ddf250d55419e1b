package dynamo

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
)

func (*client) Options(context.Context, string) (schema.Options, error) { return schema.Options{}, nil }

func (*client) SetOptions(context.Context, string, func(*schema.Options)) error {
	return diag.New(diag.Unsupported, "options cannot be changed on DynamoDB")
}

func (*client) Changes(context.Context, string, int) ([]backend.Change, error) {
	return nil, diag.New(diag.Unsupported, "a stream cannot be read on DynamoDB")
}
