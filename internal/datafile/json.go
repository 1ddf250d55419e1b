package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// jsonDecoder reads any run of objects, arrays of objects and envelopes, however
// it is laid out in lines.
//
// The table's key tells the shapes apart: an object that has it is an item, and
// since a key is never a map, one such as {"S": "a"} means DynamoDB JSON.
type jsonDecoder struct {
	in    *window
	notes *notes
	table string
	key   string             // the partition key
	hints []schema.Attribute // the declared numbers, binaries and sets
	maps  []string           // the declared maps

	decided, typed bool  // the first item decides for all
	bareItems      bool  // whether an item has stood outside any list, so that no later object is a wrapper
	doubts         notes // the warnings
	misfit         bool  // whether a declared number has been something else

	inList, listBegun bool
	envelope          envelope // around the list, if any
}

func newJSONDecoder(in *window, table *schema.Table, format string, notes *notes) *jsonDecoder {
	typed := format == formatTyped
	d := &jsonDecoder{in: in, notes: notes, table: table.Name, decided: typed, typed: typed}
	if len(table.Key.Attributes) > 0 {
		d.key = table.Key.Attributes[0].Name
	}
	for _, a := range table.TypedAttributes() {
		if a.Kind == value.KindMap {
			d.maps = append(d.maps, a.Name)
		}
	}
	d.hints = slices.DeleteFunc(table.TypedAttributes(), func(a schema.Attribute) bool {
		return a.Kind != value.KindNumber && a.Kind != value.KindBinary && a.Kind.Member() == value.KindMissing
	})
	return d
}

func (d *jsonDecoder) next() (value.Item, int, error) {
	for {
		if err := d.seekObject(); err != nil {
			return "", d.in.line, err
		}
		line := d.in.line
		depth := itemjson.TypedDepth
		if d.decided && !d.typed {
			depth = itemjson.PlainDepth
		}
		object, end, err := d.cut(itemjson.Cut, depth)
		key := object.Get(d.key)
		if !isKey(key) {
			if !d.inList && object.Get("Item").Missing() && d.enterEnvelope() {
				continue
			}
			if err != nil {
				return "", line + strings.Count(d.in.text[:end], "\n"), d.explain(err, end)
			}
			object, err = unwrap(object)
			if err != nil {
				return "", line, err
			}
			key = object.Get(d.key)
		}
		if !d.decided {
			d.decided = true
			d.typed = key.Kind() == value.KindMap && !isNodeBinary(key) || key.Missing() && allTyped(object)
			continue // to read it again, with the right limit on depth
		}
		fromNode := !d.typed && itemjson.MayHoldNodeForms(d.in.text[:end])
		d.advance(end)
		d.listBegun = true
		d.bareItems = d.bareItems || !d.inList
		if d.typed && hasPipelineTag(key) {
			object = retagItem(object)
		}
		if d.typed {
			object, err = itemjson.FromTyped(object)
			return object, line, err
		}
		object = d.restoreKinds(object, line)
		if fromNode {
			object = d.restoreNodeForms(object)
		}
		return object, line, nil
	}
}

func (d *jsonDecoder) warnings() []string { return d.doubts }

// seekObject moves past brackets and commas, to where an object should start.
func (d *jsonDecoder) seekObject() error {
	for {
		c, err := d.peek()
		switch {
		case errors.Is(err, io.EOF) && d.inList:
			return diag.New(diag.Import, "not valid JSON: the file ends before the array's closing ]").
				WithHint("was it cut short?")
		case err != nil:
			return err
		case c == '[' && !d.inList:
			d.advance(1)
			d.inList = true
			d.listBegun = false
		case c == ']' && d.inList:
			d.advance(1)
			d.inList = false
			if err := d.leaveEnvelope(); err != nil {
				return err
			}
		case !d.inList || !d.listBegun:
			return nil
		case c != ',':
			return diag.New(diag.Import, "not valid JSON: expected a comma or ] after an object of the array")
		default:
			d.advance(1)
			_, err := d.peek()
			if errors.Is(err, io.EOF) {
				continue
			}
			return err
		}
	}
}

// peek skips white space and returns the next byte.
func (d *jsonDecoder) peek() (byte, error) {
	for in := d.in; ; {
		switch {
		case len(in.text) < len(byteOrderMark) && !in.ended:
			if err := in.grow(); err != nil {
				return 0, err
			}
		case in.text == "":
			return 0, io.EOF
		case in.text[0] == '\n':
			in.text = in.text[1:]
			in.line++
		case in.text[0] == ' ' || in.text[0] == '\r' || in.text[0] == '\t':
			in.text = in.text[1:]
		case strings.HasPrefix(in.text, byteOrderMark): // files joined end to end have one at each seam
			in.text = in.text[len(byteOrderMark):]
		default:
			return in.text[0], nil
		}
	}
}

func (d *jsonDecoder) advance(n int) {
	d.in.line += strings.Count(d.in.text[:n], "\n")
	d.in.text = d.in.text[n:]
}

// cut parses the start of the window, which it grows for as long as that may help.
func (d *jsonDecoder) cut(
	parse func(string, itemjson.Depth) (value.Item, int, error), depth itemjson.Depth,
) (value.Item, int, error) {
	for {
		object, end, err := parse(d.in.text, depth)
		if err == nil || d.in.ended || end+itemjson.Lookahead < len(d.in.text) {
			return object, end, err
		}
		if err := d.in.grow(); errors.Is(err, errRowTooLong) {
			return "", 0, diag.New(diag.Import, "the object is over the limit of %d MB", maxRowBytes>>20).
				WithHint(`an item holds at most 400 KB; many items go one to a line, in an array or under "Items"`)
		} else if err != nil {
			return "", 0, err
		}
	}
}

// explain adds a hint to an error at an offset in the window.
func (d *jsonDecoder) explain(err error, offset int) error {
	bad, ok := errors.AsType[*diag.Error](err)
	switch {
	case !ok || bad.Hint != "":
		return err
	case strings.Contains(d.in.text[:offset], "\n"):
		return bad.WithHint("the object starts on line %d", d.in.line)
	case d.in.line == 1 && !d.decided && !d.inList && offset == 0:
		return bad.WithHint("%s",
			contentHint(d.in.text, "JSON has no comments or titles; if the file is CSV, say FORMAT csv"))
	default:
		return err
	}
}

// isKey reports whether v can be a key's value, in plain JSON or in DynamoDB's.
func isKey(v value.Value) bool {
	for code, content := range v.Item().All() {
		code = strings.ToUpper(code) // as Data Pipeline lowers it
		if !content.Kind().Ordered() && !isNodeBinary(content) || code != "S" && code != "N" && code != "B" {
			return isNodeBinary(v)
		}
	}
	return v.Kind().Ordered() || v.Item() != ""
}

func isNodeBinary(v value.Value) bool {
	if v.Item() == "" {
		return false
	}
	_, err := itemjson.Convert(v, value.KindBinary)
	return err == nil
}

func allTyped(object value.Item) bool {
	_, err := itemjson.FromTyped(object)
	return err == nil && object != ""
}

// restoreKinds makes binaries and sets, which plain JSON lacks, and numbers in quotes, where they are
// declared. A declaration is only a hint, so a value that does not fit stays as it is.
func (d *jsonDecoder) restoreKinds(item value.Item, line int) value.Item {
	for _, a := range d.hints {
		switch v := item.Get(a.Name); {
		case v.Missing() || v.Kind() == a.Kind || v.Kind() == value.KindNull:
		case a.Kind == value.KindNumber && !spellsNumber(v):
			if !d.misfit {
				d.misfit = true
				d.doubts.add("line %d has a %s in %.40s, which is declared NUMBER; "+
					"it was stored as it is, and will not compare with numbers", line, v.Kind(), quote.Name(a.Name))
				d.notes.add("%.40s is declared NUMBER, but line %d has a %s", quote.Name(a.Name), line, v.Kind())
			}
		default:
			if converted, err := itemjson.Convert(v, a.Kind); err == nil {
				item = item.With(a.Name, converted)
			}
		}
	}
	return item
}

func spellsNumber(v value.Value) bool {
	return v.Kind() == value.KindString && rowformat.CellKind(v.Text()) == value.KindNumber
}

// restoreNodeForms makes the binaries and sets that show what they are, unless a map is declared.
func (d *jsonDecoder) restoreNodeForms(item value.Item) value.Item {
	for name, v := range item.All() {
		restored, doubtful := itemjson.FromNode(v)
		if slices.Contains(d.maps, name) && restored.Kind() != value.KindMap {
			continue
		}
		if restored != v {
			item = item.With(name, restored)
			d.notes.add("read Node's binaries or sets in %.40s", quote.Name(name))
		}
		if doubtful && !slices.Contains(d.maps, name) {
			d.doubts.add(`%.40s has an object like {"0": 7}, kept as a map; if it is a Uint8Array, declare it BINARY`,
				quote.Name(name))
		}
	}
	return item
}

// pipelineTags gives DynamoDB's own tag for each that Data Pipeline and EMR write.
var pipelineTags = map[string]string{
	"s": "S", "n": "N", "b": "B", "sS": "SS", "nS": "NS", "bS": "BS",
	"m": "M", "l": "L", "bOOL": "BOOL", "nULLValue": "NULL", "nULL": "NULL",
}

func hasPipelineTag(typed value.Value) bool {
	for tag := range typed.Item().All() {
		return pipelineTags[tag] != ""
	}
	return false
}

// retagItem turns an item of Data Pipeline's into DynamoDB JSON.
func retagItem(object value.Item) value.Item {
	var attributes []value.Attribute
	for name, typed := range object.All() {
		attributes = append(attributes, value.Attribute{Name: name, Value: retag(typed)})
	}
	return value.NewItem(attributes...)
}

// retag leaves a value of another shape as it is, to be refused later.
func retag(typed value.Value) value.Value {
	var tagged []value.Attribute
	for tag, content := range typed.Item().All() {
		switch {
		case tag == "m" && content.Kind() == value.KindMap:
			content = value.Map(retagItem(content.Item()))
		case tag == "l" && content.Kind() == value.KindList:
			elements := slices.Collect(content.Elements())
			for i, element := range elements {
				elements[i] = retag(element)
			}
			content = value.List(elements...)
		}
		tagged = append(tagged, value.Attribute{Name: pipelineTags[tag], Value: content})
	}
	if len(tagged) != 1 || tagged[0].Name == "" {
		return typed
	}
	return value.Map(value.NewItem(tagged...))
}
