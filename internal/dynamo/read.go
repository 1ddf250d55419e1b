package dynamo

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
)

// answer is what a query and a scan both return.
type answer struct {
	items []wireItem
	read  int32
	last  wireItem
}

// Read sends one request.
func (c *client) Read(ctx context.Context, request *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	if err := request.Table.CheckReadable(request.Index, request.Consistency()); err != nil {
		return err
	}
	q := newQuery(request)
	a, err := c.ask(ctx, q, usage)
	if err != nil {
		return err
	}
	page.Read = int(a.read)
	for _, wire := range a.items {
		switch item, err := decodeItem(wire); {
		case err != nil:
			return err
		case !q.inRange(item):
			page.Read--
		case q.kept.Holds(item, q.Args):
			page.Items = append(page.Items, item)
		}
	}
	page.Last, err = decodeItem(a.last)
	return err
}

func (c *client) ask(ctx context.Context, q *query, usage *capacity.Usage) (answer, error) {
	payer := account{usage: usage, table: q.Table.Name, index: schema.NameOf(q.Index)}
	if q.Range == nil {
		output, err := call(ctx, c, c.api.Scan, q.scanInput(), payer)
		if err != nil {
			return answer{}, err
		}
		payer.read(output.ConsumedCapacity)
		return answer{output.Items, output.ScannedCount, output.LastEvaluatedKey}, nil
	}
	output, err := call(ctx, c, c.api.Query, &q.input, payer)
	if err != nil {
		return answer{}, err
	}
	payer.read(output.ConsumedCapacity)
	return answer{output.Items, output.ScannedCount, output.LastEvaluatedKey}, nil
}
