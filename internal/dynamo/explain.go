package dynamo

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/text/quote"
)

func (*client) ExplainGet(request *backend.Get) string {
	first := request.Lookups[0]
	if len(request.Lookups) == 1 {
		return describeRequest("GetItem", getInput(first))
	}
	return describeRequest("BatchGetItem from "+first.Table.Name, new(keysAndAttributes(request.Lookups...)))
}

func (*client) ExplainRead(request *backend.Read) string { return DescribeRead(request) }

// DescribeRead shows the Query or the Scan that makes a read, a field to a line.
func DescribeRead(request *backend.Read) string {
	q := newQuery(request)
	text := describeRequest("Query", &q.input)
	if request.Range == nil {
		text = describeRequest("Scan", q.scanInput())
	}
	if q.trimmed != "" {
		text += "\nthen keyql drops the items on an excluded bound of " + quote.Name(q.trimmed)
	}
	if q.kept != nil {
		text += "\nthen keyql tests " + q.kept.Format(q.Args)
	}
	return text
}

func (*client) ExplainWrite(w *backend.Write, returned backend.Image) string {
	switch action, image := actionOf(w), returnValues[returned]; {
	case action.Update != nil:
		return describeRequest("UpdateItem", updateInput(action.Update, image))
	case action.Delete != nil:
		return describeRequest("DeleteItem", deleteInput(action.Delete, image))
	default:
		return describeRequest("PutItem", putInput(action.Put, image))
	}
}

// shownFields are the fields of the SDK's requests that say something about a plan, in reading order.
var shownFields = []string{
	"TableName", "IndexName", "Key", "Keys", "Item",
	"KeyConditionExpression", "UpdateExpression", "ConditionExpression", "FilterExpression", "ProjectionExpression",
	"Select",
	"ExpressionAttributeNames", "ExpressionAttributeValues",
	"ConsistentRead", "ScanIndexForward", "Limit", "ReturnValues",
}

// describeRequest lists the very struct that would be sent, a field to a line.
func describeRequest(operation string, input any) string {
	lines := []string{operation}
	for _, name := range shownFields {
		if field := reflect.ValueOf(input).Elem().FieldByName(name); field.IsValid() && !field.IsZero() {
			lines = append(lines, name+": "+describeField(name, reflect.Indirect(field).Interface()))
		}
	}
	return strings.Join(lines, "\n")
}

func describeField(name string, field any) string {
	var d decoder // of what was encoded a moment ago
	var parts []string
	switch field := field.(type) {
	case map[string]string:
		for _, mark := range marks(field) {
			parts = append(parts, mark+" = "+quote.Name(field[mark]))
		}
	case wireItem:
		if name != "ExpressionAttributeValues" {
			return d.item(field).String()
		}
		for _, mark := range marks(field) {
			parts = append(parts, mark+" = "+d.value(field[mark]).String())
		}
	case []wireItem:
		for _, key := range field {
			parts = append(parts, d.item(key).String())
		}
	default:
		return fmt.Sprint(field)
	}
	return strings.Join(parts, ", ")
}

// marks returns placeholders in the order of their numbers.
func marks[V any](placeholders map[string]V) []string {
	return slices.SortedFunc(maps.Keys(placeholders), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
}
