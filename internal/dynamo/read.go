package dynamo

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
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

// query is a Read, divided into what DynamoDB is asked and what is left to do here.
type query struct {
	*backend.Read
	input   dynamodb.QueryInput // also the makings of a scan
	kept    *expr.Condition     // the part of the filter that is not sent
	trimmed string              // the sort attribute, if the request's range is wider than the Read's
}

func newQuery(read *backend.Read) *query {
	q, p := &query{Read: read}, placeholders{args: read.Args}
	in := &q.input
	in.TableName, in.ConsistentRead, in.ReturnConsumedCapacity = &read.Table.Name, flag(read.Consistent), byIndex
	if read.Index != nil {
		in.IndexName = &read.Index.Name
	}
	if read.Start != "" {
		in.ExclusiveStartKey = encodeItem(read.Start)
	}
	if read.Descending {
		in.ScanIndexForward = new(false)
	}
	in.FilterExpression = p.optional(q.divideFilter())
	needed := q.kept.Attributes()
	if read.Range != nil {
		in.KeyConditionExpression = new(q.keyCondition(&p))
	}
	if q.trimmed != "" {
		needed = append(needed, q.trimmed)
	}
	// A local index fetches when it is asked for an attribute that it lacks, or for all.
	attributes := withNames(read.Attributes, needed...)
	if !read.Fetch || slices.ContainsFunc(attributes, q.unprojected) {
		in.ProjectionExpression = p.projection(attributes)
	}
	if read.Fetch && in.ProjectionExpression == nil {
		in.Select = types.SelectAllAttributes
	}
	in.ExpressionAttributeNames, in.ExpressionAttributeValues, in.Limit = p.names, p.values, q.limit()
	return q
}

func (q *query) unprojected(name string) bool {
	return q.Index != nil && !q.Table.Projects(q.Index, name)
}

// divideFilter returns the part to send, and keeps the rest.
func (q *query) divideFilter() *expr.Condition {
	barred := func(name string) bool {
		return q.unprojected(name) || q.Range != nil && q.Table.KeyOf(q.Index).Has(name)
	}
	var sent, kept []*expr.Condition
	for _, term := range q.Filter.Split(expr.And) {
		if expressible(term, q.Table) && !slices.ContainsFunc(term.Attributes(), barred) {
			sent = append(sent, term)
		} else {
			kept = append(kept, term)
		}
	}
	filter := expr.Join(expr.And, sent)
	if !fits(filter, q.Args) {
		filter, kept = nil, q.Filter.Split(expr.And)
	}
	q.kept = expr.Join(expr.And, kept)
	return filter
}

func (q *query) keyCondition(p *placeholders) string {
	key := q.Table.KeyOf(q.Index).Attributes
	var tests []string
	for i, v := range q.Range.Equal {
		tests = append(tests, p.name(key[i].Name)+" = "+p.value(v))
	}
	if q.Range.Interval != keyrange.Everything {
		if test := q.sortTest(p, key[len(tests)].Name); test != "" {
			tests = append(tests, test)
		}
	}
	return strings.Join(tests, " AND ")
}

var (
	lowOperators  = map[keyrange.Edge]string{keyrange.Before: " >= ", keyrange.After: " > "}
	highOperators = map[keyrange.Edge]string{keyrange.Before: " < ", keyrange.After: " <= "}
)

// sortTest is the one test that DynamoDB allows on a sort key. Two bounds
// become BETWEEN, which includes both, so an excluded one is trimmed here.
func (q *query) sortTest(p *placeholders, name string) string {
	low, high := q.Range.Low, q.Range.High
	if high.Edge == keyrange.AfterPrefix {
		if low == (keyrange.Cut{Edge: keyrange.Before, Value: high.Value}) {
			return "begins_with(" + p.name(name) + ", " + p.value(low.Value) + ")"
		}
		high = afterPrefix(high.Value)
	}
	switch {
	case low.Edge == keyrange.Start && high.Edge == keyrange.End:
		return ""
	case high.Edge == keyrange.End:
		return p.name(name) + lowOperators[low.Edge] + p.value(low.Value)
	case low.Edge == keyrange.Start:
		return p.name(name) + highOperators[high.Edge] + p.value(high.Value)
	case low.Edge == keyrange.After || high.Edge == keyrange.Before:
		q.trimmed = name
	}
	return p.name(name) + " BETWEEN " + p.value(low.Value) + " AND " + p.value(high.Value)
}

// afterPrefix returns the cut before the least value that follows all those with a prefix.
func afterPrefix(prefix value.Value) keyrange.Cut {
	var next value.Value
	if prefix.Kind() == value.KindBinary {
		data := bytesOf(prefix)
		for len(data) > 0 && data[len(data)-1] == math.MaxUint8 {
			data = data[:len(data)-1]
		}
		if len(data) > 0 {
			data[len(data)-1]++
			next = value.Binary(data)
		}
	} else if text := strings.TrimRight(prefix.Text(), string(unicode.MaxRune)); text != "" {
		last, size := utf8.DecodeLastRuneInString(text)
		for last++; !utf8.ValidRune(last); {
			last++
		}
		next = value.String(text[:len(text)-size] + string(last))
	}
	if next.Missing() {
		return keyrange.Everything.High
	}
	return keyrange.Cut{Edge: keyrange.Before, Value: next}
}

// DynamoDB's Limit counts the items read, not those that pass a filter. So a filtered read
// starts with filteredPage items, and asks for pageGrowth times more whenever they are too few.
const (
	filteredPage = 100
	pageGrowth   = 8
)

func (q *query) limit() *int32 {
	items := float64(q.Wanted)
	switch {
	case q.Wanted == 0 && q.Limit == 0:
		return nil
	case q.Wanted == 0:
		items = math.MaxInt32
	case q.Filter != nil || q.PagesRead > 0 && q.trimmed != "":
		items = max(items, filteredPage) * math.Pow(pageGrowth, float64(q.PagesRead))
	case q.trimmed != "":
		items++
	}
	return new(int32(min(items, float64(cmp.Or(q.Limit, math.MaxInt32)))))
}

func (q *query) inRange(item value.Item) bool {
	return q.trimmed == "" || q.Range.Contains(item.Get(q.trimmed))
}

func (q *query) scanInput() *dynamodb.ScanInput {
	in := &q.input
	scan := &dynamodb.ScanInput{
		TableName: in.TableName, IndexName: in.IndexName, ConsistentRead: in.ConsistentRead, Limit: in.Limit,
		FilterExpression: in.FilterExpression, ProjectionExpression: in.ProjectionExpression, Select: in.Select,
		ExpressionAttributeNames: in.ExpressionAttributeNames, ExpressionAttributeValues: in.ExpressionAttributeValues,
		ExclusiveStartKey: in.ExclusiveStartKey, ReturnConsumedCapacity: byIndex,
	}
	if q.Segment.Total > 0 {
		scan.Segment, scan.TotalSegments = new(int32(q.Segment.Number)), new(int32(q.Segment.Total))
	}
	return scan
}
