package model

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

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
		return nil, faultAt(from.Line, "YAML aliases stand for more than %d values or %d MB", maxAliased, maxFileBytes>>20)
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
	if bad := checkNames(n); bad != nil {
		return bad
	}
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
