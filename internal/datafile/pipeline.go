package datafile

import (
	"slices"

	"github.com/keyql/keyql/value"
)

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
