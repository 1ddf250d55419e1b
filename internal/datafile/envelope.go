package datafile

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// envelope is an object that holds a list of items, which may be too long to read whole:
//
//	{"Items": [item, ...], "Count": 2}                               the output of a scan or query
//	{"songs": [{"PutRequest": {"Item": item}}, ...]}                 a batch write
//	{"RequestItems": {"songs": [{"PutRequest": ...}, ...]}}
type envelope struct {
	depth   int      // how many objects enclose the list; 0 for no envelope
	start   int      // the offset of the list
	table   string   // in a batch write, whose list it is
	wrapped string   // in any other wrapper, the name of the list
	others  []string // the other tables of a batch write
}

// enterEnvelope moves into the list of the envelope that the window starts with, if it does.
func (d *jsonDecoder) enterEnvelope() bool {
	found := findEnvelope(d.in.text, d.table)
	if found.depth == 0 && !d.bareItems {
		found = findWrapper(d.in.text, d.key, d.notes)
	}
	if found.depth == 0 {
		return false
	}
	d.advance(found.start + 1)
	d.envelope = found
	d.inList = true
	d.listBegun = false
	return true
}

// findEnvelope examines the start of an object. Of several tables' lists it prefers the named one's.
func findEnvelope(head, table string) (found envelope) {
	tokens := json.NewDecoder(strings.NewReader(head))
	if open, _ := tokens.Token(); open != json.Delim('{') {
		return found
	}
	for depth := 1; tokens.More(); {
		token, _ := tokens.Token()
		name, ok := token.(string)
		if !ok {
			break
		}
		content := strings.TrimLeft(head[tokens.InputOffset():], ": \t\r\n")
		start := len(head) - len(content)
		switch requests := startsRequests(content); {
		case requests && found.depth == 0:
			found = envelope{depth: depth, start: start, table: name}
		case requests:
			found.others = append(found.others, name)
			if name == table {
				found.others[len(found.others)-1] = found.table
				found.table = name
				found.start = start
			}
		case found.depth > 0:
		case name == "RequestItems" && depth == 1 && strings.HasPrefix(content, "{"):
			_, _ = tokens.Token() // the next call reports any error
			depth++
			continue
		case name == "Items" && depth == 1 && strings.HasPrefix(content, "["):
			return envelope{depth: depth, start: start}
		case depth == 1 && !isMetadata(name):
			return envelope{}
		}
		if found.table == table && found.depth > 0 || tokens.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return found
}

func startsRequests(text string) bool {
	for _, bracket := range []string{"[", "{"} {
		rest, ok := strings.CutPrefix(text, bracket)
		if !ok {
			return false
		}
		text = strings.TrimLeft(rest, " \t\r\n")
	}
	return strings.HasPrefix(text, `"PutRequest"`) || strings.HasPrefix(text, `"DeleteRequest"`)
}

// isMetadata reports whether DynamoDB or its clients put a member of this name beside items.
func isMetadata(name string) bool {
	return slices.Contains([]string{
		"Count", "ScannedCount", "ConsumedCapacity", "LastEvaluatedKey", "NextToken", "ResponseMetadata", "$metadata",
		"ReturnConsumedCapacity", "ReturnItemCollectionMetrics", "TableName",
	}, name)
}

// leaveEnvelope reads what follows the list, up to the envelope's end.
func (d *jsonDecoder) leaveEnvelope() error {
	e := d.envelope
	d.envelope = envelope{}
	morePages := false
	for range e.depth {
		rest, end, err := d.cut(itemjson.CutRest, itemjson.TypedDepth+4)
		d.advance(end)
		if err != nil {
			return err
		}
		for name, v := range rest.All() {
			switch {
			case e.wrapped != "":
				if err := d.passMember(e, name, v); err != nil {
					return err
				}
			case e.table != "" && v.Kind() == value.KindList:
				e.others = append(e.others, name)
			case name == "LastEvaluatedKey" || name == "NextToken":
				morePages = morePages || v != value.Null()
			case !isMetadata(name):
				return diag.New(diag.Import, "the object has no %s, so it is not an item, and %.60s has no place "+
					"beside a list of items", quote.Name(d.key), quote.Name(name))
			}
		}
	}
	if _, err := d.peek(); err != nil && morePages {
		d.notes.add("the file ends before the scan's last page")
	}
	switch {
	case len(e.others) == 0:
	case e.table == d.table:
		d.notes.add("skipped the requests for %.80s", quote.Names(e.others))
	default:
		return diag.New(diag.Import, "the batch writes to several tables: %.200s",
			quote.Names(append([]string{e.table}, e.others...))).
			WithHint("import it into a table with one of those names, or keep one table's requests")
	}
	return nil
}

// unwrap returns the item in {"Item": item} or {"PutRequest": {"Item": item}}, or else the object itself.
func unwrap(object value.Item) (value.Item, error) {
	if object.Get("DeleteRequest").Kind() == value.KindMap {
		return "", diag.New(diag.Import, "IMPORT only adds items, but this is a DeleteRequest").
			WithHint("remove it, and use DELETE")
	}
	if object.Get("GlobalSecondaryIndexUpdates").Kind() == value.KindList &&
		object.Get("TableName").Kind() == value.KindString {
		return "", diag.New(diag.Import, "this is the input of update-table, which holds no items").
			WithHint("change a table with ALTER TABLE or CREATE GLOBAL INDEX")
	}
	if isChange(object) {
		return "", errIncremental()
	}
	inner := object
	if request := object.Get("PutRequest").Item(); request != "" {
		inner = request
	}
	for name := range inner.All() {
		if name != "Item" && !isMetadata(name) {
			return object, nil
		}
	}
	if item := inner.Get("Item"); item.Kind() == value.KindMap {
		return item.Item(), nil
	}
	return object, nil
}

// findWrapper examines the start of an object such as {"page": 1, "rows": [item, ...]},
// whose array is known by the key in its first element. It notes the members that it passes.
func findWrapper(head, key string, notes *notes) envelope {
	tokens := json.NewDecoder(strings.NewReader(head))
	if open, _ := tokens.Token(); open != json.Delim('{') {
		return envelope{}
	}
	var passed []string
	for tokens.More() {
		token, _ := tokens.Token()
		name, ok := token.(string)
		content := strings.TrimLeft(head[tokens.InputOffset():], ": \t\r\n")
		if ok && startsItems(content, key) {
			for _, other := range passed {
				noteBesideItems(notes, other)
			}
			return envelope{depth: 1, start: len(head) - len(content), wrapped: name}
		}
		if !ok || tokens.Decode(new(json.RawMessage)) != nil {
			break
		}
		passed = append(passed, name)
	}
	return envelope{}
}

func startsItems(text, key string) bool {
	elements, isArray := strings.CutPrefix(text, "[")
	var first map[string]json.RawMessage
	return isArray && json.NewDecoder(strings.NewReader(elements)).Decode(&first) == nil && first[key] != nil
}

func noteBesideItems(notes *notes, name string) {
	notes.add("skipped %.40s, beside the array of items", quote.Name(name))
}

// passMember skips a member that follows a wrapper's array, unless it holds items too.
func (d *jsonDecoder) passMember(e envelope, name string, v value.Value) error {
	for element := range v.Elements() {
		if !element.Item().Get(d.key).Missing() {
			return diag.New(diag.Import, "both %.60s and %.60s are arrays of items", quote.Name(e.wrapped),
				quote.Name(name)).WithHint("keep one of them in the file")
		}
	}
	noteBesideItems(d.notes, name)
	return nil
}
