// Package help holds the text of the HELP statement.
//
// A topic is a file in topics/, named with dashes for spaces. Lines indented by
// four to eight spaces are examples, which tests run after those of the overview.
package help

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

//go:embed overview.txt
var overview string

//go:embed topics/*.txt
var files embed.FS

// aliases lead from other words that people try to the topic that covers them.
var aliases = map[string]string{
	"begin": "transactions", "commit": "transactions", "rollback": "transactions", "transaction": "transactions",
	"check": "show", "check table": "show", "describe": "show",
	"conditions": "where", "like": "where",
	"case": "expressions", "cast": "expressions", "operators": "expressions", "function": "functions",
	"aggregate": "aggregates", "distinct": "aggregates", "group": "aggregates", "having": "aggregates",
	"after": "page", "next": "page", "paging": "page",
	"generate series": "insert", "on conflict": "insert", "upsert": "update", "returning": "update",
	"exists": "transactions", "not exists": "transactions",
	"create": "create table", "keys": "create table", "table": "create table", "tables": "create table",
	"create global index": "create index", "projection": "create index",
	"create local index": "indexes", "global": "indexes", "gsi": "indexes",
	"index": "indexes", "local": "indexes", "lsi": "indexes",
	"consistent": "select", "limit": "select", "order by": "select", "using": "select",
	"allow scan": "explain", "planner": "explain", "scan": "explain",
	"names": "values", "types": "values",
	"dynamodb": "aws", "endpoint": "aws", "remote": "aws",
	"server": "serve", "sdk": "serve", "realistic": "serve",
	"changes": "options", "deletion protection": "options", "show changes": "options",
	"stream": "options", "streams": "options",
	"tags": "options", "ttl": "options", "ttl delay": "options", "with": "options",
	"constraint": "promises", "keys together": "promises", "not null": "promises", "promise": "promises",
	"assert": "workload", "create pattern": "workload", "drop pattern": "workload",
	"assume": "workload", "headroom": "workload", "horizon": "settings", "pattern": "workload",
	"patterns": "workload", "samples": "workload", "show workload": "workload", "workloads": "workload",
	"cloudformation": "model", "import model": "model", "serverless": "model",
	"terraform": "model", "workbench": "model",
	"csv": "import", "dates": "import", "json": "import", "s3": "import",
	"fault": "hunt", "faults": "hunt", "hazards": "hunt", "show hazards": "hunt",
	"isolate": "serve", "reset database": "serve", "truncate": "delete",
	"replace": "insert",
	"set":     "settings",

	"clock": "wait", "backfill": "wait", "index not active": "wait",
	"gsi lag": "consistency", "lag": "consistency", "read lag": "consistency",
	"rcu": "capacity", "reset": "capacity", "show capacity": "capacity", "units": "capacity", "wcu": "capacity",
	"price": "cost", "prices": "cost", "show cost": "cost",
	"collection": "size", "item size": "size", "partitions": "size", "show partitions": "size",
	"partition limits": "throughput", "show all settings": "settings", "traffic": "show",
	"show settings": "settings", "throttle": "throughput", "throttled": "throughput",
}

// Topics returns the names of the topics, sorted.
func Topics() []string {
	entries, _ := files.ReadDir("topics") // embedded, so it is there
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.ReplaceAll(strings.TrimSuffix(entry.Name(), ".txt"), "-", " ")
	}
	return names
}

// Topic returns the text of a topic, without a final line break. The name may
// be in any case; the empty name gives the overview.
func Topic(name string) (string, error) {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", " "))) // for settings and error codes
	if len(words) == 0 {
		return overview + topicList(), nil
	}
	// "show tables" and "drop index" are covered by their first word.
	for n := min(len(words), 3); n > 0; n-- {
		topic := strings.Join(words[:n], "-")
		if target, ok := aliases[strings.Join(words[:n], " ")]; ok {
			topic = strings.ReplaceAll(target, " ", "-")
		}
		if text, err := files.ReadFile("topics/" + topic + ".txt"); err == nil {
			return withFunctions(strings.TrimSuffix(string(text), "\n")), nil
		}
	}
	if isFunction(strings.Join(words, "_")) {
		return Topic("functions")
	}
	err := diag.New(diag.Syntax, "there is no help on %s", quote.String(name))
	known := slices.Concat(Topics(), slices.Sorted(maps.Keys(aliases)))
	if closest, ok := suggest.Closest(strings.Join(words, " "), known); ok {
		return "", err.WithHint("did you mean HELP %s?", closest)
	}
	return "", err.WithHint("the topics are %s", strings.Join(Topics(), ", "))
}

// topicList lays the topics out in indented lines.
func topicList() string {
	const width = 76
	var lines []string
	for _, topic := range Topics() {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(topic) < width {
			lines[last] += ", " + topic
		} else {
			lines = append(lines, "  "+topic)
		}
	}
	return strings.Join(lines, ",\n")
}
