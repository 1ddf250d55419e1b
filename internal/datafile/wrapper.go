package datafile

import (
	"encoding/json"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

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
			return diag.New(diag.Import, "both %.60s and %.60s are arrays of items", quote.Name(e.wrapped), quote.Name(name)).WithHint("keep one of them in the file")
		}
	}
	noteBesideItems(d.notes, name)
	return nil
}
