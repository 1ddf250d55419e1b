package executor

import (
	"net/url"
	"strings"

	"github.com/keyql/keyql/diag"
)

// ParseSource reads a data source's name. It is for package driver and the command line.
func ParseSource(source string) (Options, error) {
	refusal := diag.New(diag.InvalidSetting,
		`a data source is "", ":memory:", a file's path or dynamodb://?region=NAME&profile=NAME&endpoint=URL`)
	// SQLite's other spellings of memory would make a file with an odd name.
	if strings.HasPrefix(source, ":memory:?") || strings.HasPrefix(source, "file:") {
		return Options{}, refusal.WithHint("for a file of that very name, put ./ before it")
	}
	if !strings.Contains(source, "://") {
		return Options{Path: source}, nil
	}
	base, query, _ := strings.Cut(source, "?")
	parameters, err := url.ParseQuery(query)
	if err != nil || base != "dynamodb://" {
		return Options{}, refusal
	}
	options := Options{AWS: true}
	fields := map[string]*string{"region": &options.Region, "profile": &options.Profile, "endpoint": &options.Endpoint}
	for name, given := range parameters {
		// To pass over a misspelt endpoint would send a test's writes to AWS.
		if fields[name] == nil || len(given) > 1 {
			return Options{}, refusal.WithHint("%.60q is unknown, or is given twice", name)
		}
		*fields[name] = given[0]
	}
	if parameters.Has("endpoint") && options.Endpoint == "" { // as from a variable that is not set
		return Options{}, diag.New(diag.InvalidSetting, "the data source's endpoint is empty").
			WithHint("give a URL such as http://localhost:8000, or leave endpoint out to use AWS")
	}
	return options, nil
}
