package itemjson

import "github.com/keyql/keyql/value"

// Parse reads a text that is one plain JSON object.
func Parse(text string) (value.Item, error) { return parseWhole(text, PlainDepth) }
