package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
)

// Limits on a file, which is held whole.
const (
	maxFileBytes = 16 << 20
	maxYAMLBytes = 4 << 20
	maxValues    = 1_000_000
	maxAliased   = 100_000 // values that YAML aliases stand for
	maxDepth     = 100     // room for an item of 32 levels, which takes 64 in DynamoDB JSON
)

const tooLargeHint = "keep the definition in this file, and load the items with IMPORT INTO"

// fault is something wrong in the file. Read adds the file's name.
type fault struct {
	line  int // 0 if unknown
	cause *diag.Error
}

func faultAt(line int, format string, args ...any) *fault {
	return &fault{line, diag.New(diag.Import, format, args...)}
}

func (f *fault) withHint(format string, args ...any) *fault {
	f.cause = f.cause.WithHint(format, args...)
	return f
}

func tooDeep(line int) *fault {
	return faultAt(line, "values are nested more than %d levels deep", maxDepth)
}

// readText returns the file as UTF-8, cut off just past the limit.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileerror.Cannot("read", path, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)),
		maxFileBytes+1))
	if err != nil {
		return nil, fileerror.Cannot("read", path, err)
	}
	return text, nil
}

// parse reads JSON or YAML. The file's name only settles what the text leaves open.
func parse(name string, text []byte) (*node, *fault) {
	root, bad := parseText(name, text)
	if bad != nil {
		return nil, bad
	}
	return root, findRepeat(root)
}

// findRepeat returns the first name that an object has twice, wherever that may matter to a table.
// In a Workbench model's items it costs only the item.
func findRepeat(n *node) *fault {
	if n.repeated != nil || n.name == "TableData" || isUnread(n) {
		return n.repeated
	}
	for _, child := range n.children {
		if bad := findRepeat(child); bad != nil {
			return bad
		}
	}
	return nil
}

func parseText(name string, text []byte) (*node, *fault) {
	if len(text) > maxFileBytes {
		return nil, faultAt(0, "the file is over the limit of %d MB", maxFileBytes>>20).withHint(tooLargeHint)
	}
	line := 0
	for row := range bytes.Lines(text) {
		line++
		if !utf8.Valid(row) || bytes.IndexByte(row, 0) >= 0 {
			return nil, faultAt(line, "the text is not valid UTF-8").withHint("save the file as UTF-8")
		}
	}
	content := bytes.TrimSpace(text)
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case len(content) == 0:
		return nil, faultAt(0, "the file is empty").withHint(formatsHint)
	case (extension == ".yaml" || extension == ".yml") && !json.Valid(text):
		return parseYAML(text)
	case content[0] == '{' || content[0] == '[' || content[0] == '/':
		return parseJSON(string(text))
	default:
		return parseYAML(text)
	}
}

// jsonParser builds nodes from the tokens of valid JSON.
type jsonParser struct {
	text         string
	tokens       *json.Decoder
	offset, line int // of the end of the last token
	values       int
}

func parseJSON(text string) (*node, *fault) {
	// Only a whole decoding tells where a syntax error is.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		before := text[:max(syntax.Offset-1, 0)]
		return nil, faultAt(1+strings.Count(before, "\n"), "not valid JSON: %w", syntax).
			withHint("the file must be one whole JSON value, with no comments and no comma before } or ]")
	}
	p := &jsonParser{text: text, tokens: json.NewDecoder(strings.NewReader(text)), line: 1}
	p.tokens.UseNumber()
	return p.value(1)
}

func (p *jsonParser) next() json.Token {
	token, _ := p.tokens.Token() // the text is valid
	end := int(p.tokens.InputOffset())
	p.line += strings.Count(p.text[p.offset:end], "\n")
	p.offset = end
	return token
}

func (p *jsonParser) value(depth int) (*node, *fault) {
	token := p.next()
	p.values++
	if p.values > maxValues {
		return nil, faultAt(p.line, "the file has more than %d values", maxValues).withHint(tooLargeHint)
	}
	if depth > maxDepth {
		return nil, tooDeep(p.line)
	}
	switch token {
	case nil:
		return &node{shape: null, line: p.line}, nil
	case json.Delim('['):
		return p.collection(list, depth)
	case json.Delim('{'):
		return p.collection(object, depth)
	default:
		_, quoted := token.(string)
		return &node{shape: scalar, text: fmt.Sprint(token), quoted: quoted, line: p.line}, nil
	}
}

func (p *jsonParser) collection(shape shape, depth int) (*node, *fault) {
	n := &node{shape: shape, line: p.line}
	start := p.offset - 1
	for p.tokens.More() {
		var name string
		if shape == object {
			name, _ = p.next().(string)
		}
		child, bad := p.value(depth + 1)
		if bad != nil {
			return nil, bad
		}
		n.add(name, child)
	}
	p.next()
	n.text = p.text[start:p.offset]
	markRepeats(n)
	return n, nil
}

// markRepeats drops a member that an object has twice alike, and marks the first of two that differ.
func markRepeats(n *node) {
	if n.shape != object {
		return
	}
	first := make(map[string]*node, len(n.children))
	n.children = slices.DeleteFunc(n.children, func(child *node) bool {
		earlier := first[child.name]
		switch {
		case earlier == nil:
			first[child.name] = child
		case earlier.alike(child):
			return true
		case earlier.repeated == nil:
			earlier.repeated = faultAt(child.line, "%s is given twice", child.label())
		}
		return false
	})
}

func messageOf(err error) string { return diag.From(err, diag.Import).Message }

func parseYAML(text []byte) (*node, *fault) {
	if len(text) > maxYAMLBytes {
		return nil, faultAt(0, "the file is over the limit of %d MB for YAML", maxYAMLBytes>>20).withHint(formatsHint)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, faultAt(0, "the file is empty").withHint(formatsHint)
		case errors.Is(err, io.EOF):
			return new(yamlConverter).convert(root, 1)
		case err != nil:
			return nil, yamlFault(err)
		case document.Content[0].ShortTag() == "!!null": // a stray ---
		case root != nil:
			return nil, faultAt(document.Line, "a second YAML document starts here").withHint("give each its own file")
		default:
			root = document.Content[0]
		}
	}
}

// yamlFault takes the line out of the library's message, which is the only place that has it.
func yamlFault(err error) *fault {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 0
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		var number string
		number, message, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
	}
	return faultAt(line, "not valid YAML: %s", brief(message)).
		withHint("indent with plain spaces, never tabs, and quote text that starts with a symbol or holds a colon")
}

// yamlConverter expands aliases and merges, and spells !Ref x as JSON does: {"Ref": "x"}.
type yamlConverter struct {
	aliased, aliasedBytes int // copied so far
	openAliases           int // being expanded now
}

func (c *yamlConverter) convert(from *yaml.Node, depth int) (*node, *fault) {
	if c.openAliases > 0 {
		c.aliased++
		c.aliasedBytes += len(from.Value)
	}
	switch {
	case depth > maxDepth:
		return nil, tooDeep(from.Line)
	case c.aliased > maxAliased || c.aliasedBytes > maxFileBytes:
		return nil, faultAt(from.Line, "YAML aliases stand for more than %d values or %d MB", maxAliased,
			maxFileBytes>>20)
	case from.Kind == yaml.AliasNode:
		c.openAliases++
		defer func() { c.openAliases-- }()
		return c.convert(from.Alias, depth)
	}
	n := &node{shape: scalar, text: from.Value, line: from.Line, anchored: from.Anchor != ""}
	var bad *fault
	switch {
	case from.Kind == yaml.SequenceNode:
		bad = c.fillList(n, from, depth)
	case from.Kind == yaml.MappingNode:
		bad = c.fillObject(n, from, depth)
	case from.Tag == "!!null":
		n.shape = null
	}
	function, tagged := strings.CutPrefix(from.Tag, "!")
	if !tagged || function == "" || function[0] == '!' {
		return n, bad
	}
	if function != "Ref" && function != "Condition" {
		function = "Fn::" + function
	}
	call := &node{shape: object, line: from.Line}
	call.add(function, n)
	return call, bad
}

func (c *yamlConverter) fillList(n *node, from *yaml.Node, depth int) *fault {
	n.shape = list
	for _, element := range from.Content {
		child, bad := c.convert(element, depth+1)
		if bad != nil {
			return bad
		}
		n.add("", child)
	}
	return nil
}

func (c *yamlConverter) fillObject(n *node, from *yaml.Node, depth int) *fault {
	n.shape = object
	var merged []*node
	for i := 0; i < len(from.Content); i += 2 {
		key, bad := c.convert(from.Content[i], depth+1)
		if bad != nil {
			return bad
		}
		child, bad := c.convert(from.Content[i+1], depth+1)
		switch {
		case bad != nil:
			return bad
		case from.Content[i].Tag != "!!merge":
			child.line = key.line
			n.add(key.text, child)
		case child.shape == list:
			merged = append(merged, child.children...)
		default:
			merged = append(merged, child)
		}
	}
	markRepeats(n)
	for _, source := range merged {
		if source.shape != object {
			return faultAt(source.line, "<< merges objects, but this is %s", source.shape)
		}
		for _, child := range source.children {
			if n.member(child.name) == nil {
				n.add(child.name, child)
				n.byName[child.name] = child
			}
		}
	}
	return nil
}
