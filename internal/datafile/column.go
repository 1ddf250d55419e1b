package datafile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/value"
)

// column is a CSV column. Its name is empty if the header gives none, and its
// kind is missing until it is declared or inferred.
type column = schema.Attribute

// fold maps the spellings of a name, such as "Album ID" and album_id, to one string.
func fold(name string) string {
	var folded strings.Builder
	for _, r := range norm.NFC.String(name) {
		if !unicode.IsSpace(r) && (r != '_' || folded.Len() == 0) {
			folded.WriteRune(unicode.ToLower(r))
		}
	}
	return folded.String()
}

// unnamed returns the attributes that none of the cells names, in any spelling.
func unnamed(attributes []schema.Attribute, cells []string) []string {
	named := map[string]bool{}
	for _, cell := range cells {
		named[fold(rowformat.Unguard(cell))] = true
	}
	return slices.DeleteFunc(schema.Names(attributes), func(name string) bool { return named[fold(name)] })
}

// useKnownSpellings returns the names, each changed to the known name that it is a spelling
// of, unless it is known itself or another of the names is exactly that one.
func useKnownSpellings(names, known []string) ([]string, error) {
	exact := setOf(names)
	isKnown := setOf(known)
	unclaimed := map[string][]string{}
	for _, name := range known {
		if !exact[name] {
			unclaimed[fold(name)] = append(unclaimed[fold(name)], name)
		}
	}
	respelled := slices.Clone(names)
	spelling := map[string]string{}
	for i, name := range names {
		if name == "" {
			continue
		}
		switch matches := unclaimed[fold(name)]; {
		case isKnown[name] || len(matches) == 0:
		case len(matches) == 1:
			respelled[i] = matches[0]
		default:
			return nil, diag.New(diag.Import, "the column %.60s could be %s or %s", quote.Name(name),
				quote.Name(matches[0]), quote.Name(matches[1])).
				WithHint("spell it exactly as one of them")
		}
		switch earlier, taken := spelling[respelled[i]]; {
		case taken && earlier == name:
			return nil, diag.New(diag.Import, "two columns are named %.60s", quote.Name(name))
		case taken:
			return nil, diag.New(diag.Import, "the columns %.60s and %.60s could both be %s", quote.Name(earlier),
				quote.Name(name), quote.Name(respelled[i])).
				WithHint("rename one of them")
		}
		spelling[respelled[i]] = name
	}
	return respelled, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// clauseColumns returns the COLUMNS clause, with the table's spellings and, where it gives none, types.
func clauseColumns(options Options) ([]column, error) {
	declared := options.Table.TypedAttributes()
	keys := options.Table.KeyAttributes()
	names, err := useKnownSpellings(schema.Names(options.Columns), schema.Names(declared))
	columns := make([]column, len(names))
	for i, name := range names {
		given := options.Columns[i].Kind
		keyKind := schema.KindOf(keys, name)
		if given != value.KindMissing && keyKind != value.KindMissing && given != keyKind {
			return nil, diag.New(diag.Import, "COLUMNS makes %s a %s, but as a key it is a %s", quote.Name(name), given,
				keyKind)
		}
		columns[i] = column{Name: name, Kind: cmp.Or(given, keyKind, schema.KindOf(declared, name))}
	}
	return columns, err
}

// listedColumns returns the columns of a file that has no header.
func listedColumns(options Options) ([]column, error) {
	columns, err := clauseColumns(options)
	if lacking := unnamed(options.Table.Key.Attributes, schema.Names(columns)); err == nil && len(lacking) > 0 {
		return nil, diag.New(diag.Import, "neither a header nor COLUMNS names %s, which the key of %s needs",
			quote.Names(lacking), options.Table.Owner(nil))
	}
	return columns, err
}

// headerColumns returns the columns that a header names.
func headerColumns(header []string, options Options) ([]column, error) {
	listed, err := clauseColumns(options)
	if err != nil {
		return nil, err
	}
	kinds := map[string]value.Kind{}
	var known []string
	for _, a := range slices.Concat(listed, options.Table.KeyAttributes(), options.Table.Attributes) {
		if _, seen := kinds[a.Name]; !seen {
			kinds[a.Name] = a.Kind
			known = append(known, a.Name)
		}
	}
	headings := make([]schema.Attribute, len(header))
	if isTypedHeader(header, options.Table.Key.Attributes) {
		headings = splitHeadings(header)
	}
	names := make([]string, len(header))
	for i, cell := range header {
		if !utf8.ValidString(cell) {
			return nil, notUTF8()
		}
		names[i] = strings.Clone(rowformat.Unguard(cmp.Or(headings[i].Name, cell)))
	}
	names, err = respellHeader(names, headings, known)
	if err != nil {
		return nil, err
	}
	if absent := unnamed(listed, names); len(absent) > 0 {
		err := diag.New(diag.Import, "COLUMNS names %s, which the header does not have", quote.Name(absent[0]))
		if closest, ok := suggest.Closest(absent[0], names); ok {
			return nil, err.WithHint("did you mean %s?", quote.Name(closest))
		}
		return nil, err.WithHint("in a file with a header, COLUMNS only gives types")
	}
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = column{Name: name, Kind: kinds[name]}
		if headings[i].Kind == value.KindNull {
			columns[i].Kind = value.KindNull
		} else if headings[i].Kind != value.KindMissing {
			columns[i].Kind = cmp.Or(givenKind(options, name), schema.KindOf(options.Table.KeyAttributes(), name),
				headings[i].Kind)
		}
	}
	return columns, nil
}

// givenKind returns the type that COLUMNS itself gives to a name.
func givenKind(options Options, name string) value.Kind {
	for _, c := range options.Columns {
		if fold(c.Name) == fold(name) {
			return c.Kind
		}
	}
	return value.KindMissing
}

// respellHeader is useKnownSpellings for a header, where a name may come again with another type.
func respellHeader(names []string, headings []schema.Attribute, known []string) ([]string, error) {
	first := map[string]int{}
	distinct := slices.Clone(names)
	for i, name := range names {
		if at, seen := first[name]; !seen {
			first[name] = i
		} else if headings[at].Kind != headings[i].Kind {
			distinct[i] = ""
		}
	}
	respelled, err := useKnownSpellings(distinct, known)
	for i := range respelled {
		respelled[i] = respelled[first[names[i]]]
	}
	return respelled, err
}
