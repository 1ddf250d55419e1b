package dynamo

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// shortName returns the name within a table's ARN, and anything else as it is.
func shortName(table string) string {
	parsed, err := arn.Parse(table)
	name, isTable := strings.CutPrefix(parsed.Resource, "table/")
	if err != nil || parsed.Service != "dynamodb" || !isTable {
		return table
	}
	return name
}

// entryFor returns a table's part of a batch's answer, where a server may put the name for the ARN that it was asked about.
func entryFor[Entry, Request any](answer map[string]Entry, table string, asked map[string]Request) Entry {
	entry, found := answer[table]
	if _, taken := asked[shortName(table)]; found || taken {
		return entry
	}
	return answer[shortName(table)]
}
