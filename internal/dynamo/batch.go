package dynamo

import (
	"encoding/base64"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/value"
)

// maxBatchBytes is DynamoDB's limit on the JSON of a BatchWriteItem, less room for the request's own fields.
const maxBatchBytes = 16_000_000 - 10_000

// batchesOf cuts rows into batches that are within both limits.
func batchesOf(rows []backend.UnfinishedRow) [][]backend.UnfinishedRow {
	var batches [][]backend.UnfinishedRow
	start, bytes := 0, 0
	for i, row := range rows {
		size := jsonBound(value.Map(row.Item))
		if i-start == backend.MaxBatchWrites || i > start && bytes+size > maxBatchBytes {
			batches = append(batches, rows[start:i])
			start, bytes = i, 0
		}
		bytes += size
	}
	if start < len(rows) {
		batches = append(batches, rows[start:])
	}
	return batches
}

// jsonBound is the most bytes that a value takes in a request. That can be many times its stored size.
func jsonBound(v value.Value) int {
	size := len(`{"BOOL":false},`)
	switch v.Kind() {
	case value.KindString, value.KindNumber:
		size += escapedBound(v.Text())
	case value.KindBinary:
		size += base64.StdEncoding.EncodedLen(len(v.Text()))
	case value.KindMap:
		for name, inner := range v.Item().All() {
			size += escapedBound(name) + len(`"":`) + jsonBound(inner)
		}
	case value.KindList, value.KindStringSet, value.KindNumberSet, value.KindBinarySet:
		for element := range v.Elements() {
			size += jsonBound(element)
		}
	}
	return size
}

func escapedBound(text string) int {
	size := len(text)
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' {
			size += len(`\u0000`) - 1
		}
	}
	return size
}
