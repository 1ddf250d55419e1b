package dynamo

import (
	"context"
	"slices"
	"strconv"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

// cursor is how far a read has come. It travels as a Page's Next, encoded as an item.
type cursor struct {
	pages int
	// starts holds, for each segment, the key to go on after: an empty map at first, and NULL at the end.
	starts []value.Value
}

func cursorOf(request *backend.Read) cursor {
	if saved := value.Item(request.After); saved != "" {
		pages, _ := strconv.Atoi(saved.Get("pages").Text()) // next wrote it
		return cursor{pages, slices.Collect(saved.Get("starts").Elements())}
	}
	count := 1
	if request.Parallel && request.Range == nil {
		count = segments
	}
	return cursor{starts: slices.Repeat([]value.Value{value.Map("")}, count)}
}

func (at cursor) next() string {
	if !slices.ContainsFunc(at.starts, func(start value.Value) bool { return start != value.Null() }) {
		return ""
	}
	return string(value.NewItem(
		value.Attribute{Name: "pages", Value: value.Int(int64(at.pages + 1))},
		value.Attribute{Name: "starts", Value: value.List(at.starts...)},
	))
}

// answer is what a query and a scan both return.
type answer struct {
	items []wireItem
	read  int32
	last  wireItem
}

// Read sends one request or, for a parallel scan, one for each segment that has not ended.
func (c *client) Read(ctx context.Context, request *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	if err := request.Table.CheckReadable(request.Index, request.Consistent); err != nil {
		return err
	}
	at := cursorOf(request)
	q, answers := newQuery(request, at.pages), make([]answer, len(at.starts))
	err := together(len(at.starts), usage, func(segment int, usage *capacity.Usage) (err error) {
		if start := at.starts[segment]; start != value.Null() {
			answers[segment], err = c.ask(ctx, q, segment, start.Item(), usage)
		}
		return err
	})
	for i := 0; err == nil && i < len(answers); i++ {
		at.starts[i], err = q.take(answers[i], page)
	}
	page.Next = at.next()
	return err
}

func (c *client) ask(ctx context.Context, q *query, segment int, after value.Item, usage *capacity.Usage) (answer, error) {
	payer := account{usage: usage, table: q.Table.Name}
	if q.Index != nil {
		payer.index = q.Index.Name
	}
	var start wireItem
	if after != "" {
		start = encodeItem(after)
	}
	if q.Range == nil {
		input := q.scanInput(segment)
		input.ExclusiveStartKey = start
		output, err := call(ctx, c, c.api.Scan, input, payer)
		if err != nil {
			return answer{}, err
		}
		payer.read(output.ConsumedCapacity)
		return answer{output.Items, output.ScannedCount, output.LastEvaluatedKey}, nil
	}
	q.input.ExclusiveStartKey = start
	output, err := call(ctx, c, c.api.Query, &q.input, payer)
	if err != nil {
		return answer{}, err
	}
	payer.read(output.ConsumedCapacity)
	return answer{output.Items, output.ScannedCount, output.LastEvaluatedKey}, nil
}

// take adds an answer's items to the page, and returns where its segment goes on.
func (q *query) take(a answer, page *backend.Page) (start value.Value, err error) {
	page.Read += int(a.read)
	for _, wire := range a.items {
		switch item, err := decodeItem(wire); {
		case err != nil:
			return start, err
		case !q.inRange(item):
			page.Read--
		case q.kept.Holds(item, q.Args):
			page.Items = append(page.Items, item)
		}
	}
	if len(a.last) == 0 {
		return value.Null(), nil
	}
	last, err := decodeItem(a.last)
	return value.Map(last), err
}
