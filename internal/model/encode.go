package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/keyql/keyql/internal/text/lazy"
)

func encodeJSON(document any) (string, error) {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	for _, r := range strings.TrimSuffix(encoded.String(), "\n") {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) { // a terminal would act on these
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String(), err
}

// encodeYAML writes a document with the names and in the order of its JSON, so that one type serves for both.
func encodeYAML(document any) (string, error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return "", err
	}
	tokens := json.NewDecoder(bytes.NewReader(encoded))
	tokens.UseNumber()
	root, err := nextAsYAML(tokens)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err = encoder.Encode(root); err == nil {
		err = encoder.Close()
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

// nextAsYAML converts the next value or name.
func nextAsYAML(tokens *json.Decoder) (*yaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	switch token {
	case json.Delim('['):
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	default:
		n.Kind, n.Value = yaml.ScalarNode, fmt.Sprint(token)
		if text, isText := token.(string); isText && needsQuotes(text) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n, nil
	}
	for tokens.More() {
		child, err := nextAsYAML(tokens)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = tokens.Token() // the closing bracket
	return n, err
}

var awsName = lazy.Regexp(`^AWS(::\w+)+$`)

// needsQuotes is true of all but plain words, since YAML's versions disagree on what else is a string.
func needsQuotes(text string) bool {
	special := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	return !isWord(text) && !awsName().MatchString(text) || slices.Contains(special, strings.ToLower(text))
}
