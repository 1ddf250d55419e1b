package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/help"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// verbs are the keywords that can start a statement.
var verbs = strings.Fields(`ADVISE ALTER ASSERT ASSUME BEGIN CHECK COMMIT CREATE DELETE DESCRIBE DESIGN DROP EXISTS
	EXPLAIN EXPORT HELP IMPORT INSERT NOT REPLACE RESET ROLLBACK SELECT SET SHOW TRUNCATE UPDATE UPSERT WAIT`)

// keywordsAfterVerb are the keywords that can follow each of these verbs.
var keywordsAfterVerb = map[string]string{
	"ALTER":   "INDEX TABLE",
	"CHECK":   "TABLE",
	"CREATE":  "GLOBAL INDEX OR PATTERN TABLE",
	"DELETE":  "FROM",
	"DROP":    "GLOBAL INDEX PATTERN TABLE",
	"EXPLAIN": "ANALYZE DELETE INSERT REPLACE SELECT UPDATE UPSERT",
	"IMPORT":  "INTO MODEL",
	"INSERT":  "INTO",
	"NOT":     "EXISTS",
	"REPLACE": "INTO",
	"RESET":   "CAPACITY DATABASE",
	"SHOW":    "CAPACITY CHANGES COST CREATE HAZARDS INDEXES PARTITIONS SETTINGS TABLES TRAFFIC WORKLOAD",
	"WAIT":    "FOR",
}

// series is the one function that stands in place of a table.
const series = "generate_series"

// calls returns the functions with their opening parenthesis, in the case of what was typed.
func calls(typed string, functions ...string) []string {
	opened := make([]string, len(functions))
	for i, name := range functions {
		opened[i] = caseOf(typed)(name) + "("
	}
	return opened
}

// complete returns the word that ends the text before the cursor, and the ways
// to go on from it. That text starts where the user's input does.
func complete(names *catalog, before, after string) (typed string, endings []string) {
	line := strings.TrimLeft(before, " \t")
	first, argument, hasArgument := strings.Cut(line, " ")
	argument = strings.TrimLeft(argument, " ")
	switch {
	case strings.HasPrefix(line, ".") && !hasArgument:
		return line, keywordEndings(line, commandNames())
	case strings.HasPrefix(line, "."):
		if c, ok := findCommand(first); ok && c.choices != nil {
			return argument, nameEndings(argument, c.choices(names, argument))
		}
		return "", nil
	case strings.EqualFold(first, "help") && hasArgument:
		return argument, nameEndings(strings.ToLower(argument), help.Topics())
	}
	return completeStatement(names, before, after)
}

func completeStatement(names *catalog, before, after string) (typed string, endings []string) {
	tokens := tokenize(before)
	if n := len(tokens) - 1; n >= 0 {
		switch last := tokens[n]; {
		case last.kind == word || last.kind == quotedName && last.open:
			typed = last.text
			tokens = tokens[:n]
		case last.open || last.kind == number || last.isQuoted():
			return "", nil
		}
	}
	if strings.Contains(typed, "\n") { // a quote opened on an earlier line
		return "", nil
	}
	words := significant(tokens)
	for slices.Contains(words, ";") {
		words = words[slices.Index(words, ";")+1:]
	}
	tables := func() []string { return tablesNamed(names, slices.Concat(words, significant(tokenize(after)))) }

	var nameChoices, keywordChoices []string
	switch previous := fromEnd(words, 1); {
	case previous == "":
		keywordChoices = verbs
	case len(words) == 1 && keywordsAfterVerb[previous] != "":
		keywordChoices = strings.Fields(keywordsAfterVerb[previous])
	case len(words) == 1 && previous == "EXPORT" && typed != "":
		nameChoices, keywordChoices = names.tableNames(), []string{"DESIGN"}
	case len(words) == 1 && previous == "TRUNCATE":
		nameChoices, keywordChoices = names.tableNames(), []string{"TABLE"}
	case len(words) == 1 && (previous == "ASSUME" || previous == "DESIGN"):
		nameChoices = names.tableNames()
	case previous == "FROM" && typed != "":
		nameChoices = append(names.tableNames(), calls(typed, series)...)
	case slices.Contains([]string{"FROM", "INTO", "UPDATE", "UPSERT", "ON", "TABLE", "DESCRIBE", "EXPORT"}, previous):
		nameChoices = names.tableNames()
	case previous == "INDEX" || previous == "." && fromEnd(words, 3) == "FROM":
		nameChoices = names.indexNames(tables())
	case previous == "SET" && len(words) == 1:
		nameChoices = names.ask("SHOW SETTINGS").column("name")
	case typed == "":
		nameChoices = names.attributeNames(tables())
	case expectsOperand(previous) && !endsInStar(words):
		nameChoices = append(names.attributeNames(tables()), calls(typed, calc.Names()...)...)
	}
	endings = nameEndings(typed, nameChoices)
	if len(endings) > 0 {
		return typed, endings
	}
	if keywordChoices == nil && typed != "" {
		keywordChoices = keywordsAfter(words)
	}
	return typed, keywordEndings(typed, keywordChoices)
}

// keywordsAfter leaves out the words of a CASE until there is one, so that WH still completes to WHERE.
func keywordsAfter(words []string) []string {
	if slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, "CASE") }) {
		return keywords()
	}
	ofCase := func(k string) bool { return k == "WHEN" || k == "THEN" || k == "ELSE" || k == "END" }
	return slices.DeleteFunc(slices.Clone(keywords()), ofCase)
}

// expectsOperand reports whether an attribute may follow a word or symbol.
func expectsOperand(previous string) bool {
	return slices.Contains([]string{
		"SELECT", "CONSISTENT", "WHERE", "AND", "OR", "NOT", "BETWEEN", "BY", "SET", "REMOVE", "ADD", "DELETE",
		"DISTINCT", "HAVING", "CASE", "WHEN", "THEN", "ELSE", "LIKE",
		"(", "{", "[", ",", ":", "=", "<", ">", "+", "-", "*", "/", "%", "|",
	}, previous)
}

// endsInStar tells the * that stands for every attribute from the one that multiplies.
func endsInStar(words []string) bool {
	return fromEnd(words, 1) == "*" &&
		slices.Contains([]string{"SELECT", "DISTINCT", "CONSISTENT", ",", ")"}, fromEnd(words, 2))
}

func significant(tokens []token) []string {
	var words []string
	for _, t := range tokens {
		if t.kind != space && t.kind != comment {
			words = append(words, t.text)
		}
	}
	return words
}

// fromEnd returns the nth word from the end in upper case, or "" if there is none.
func fromEnd(words []string, n int) string {
	if n > len(words) {
		return ""
	}
	return strings.ToUpper(words[len(words)-n])
}

// tablesNamed returns the tables among the words, or every table if there is none.
func tablesNamed(names *catalog, words []string) []string {
	named := slices.DeleteFunc(names.tables(), func(table string) bool {
		return !slices.Contains(words, quote.Name(table))
	})
	if len(named) == 0 {
		return names.tables()
	}
	return named
}

// nameEndings returns the rest of each name that starts with typed.
func nameEndings(typed string, names []string) []string {
	var endings []string
	for _, name := range names {
		if ending, ok := strings.CutPrefix(name, typed); ok {
			endings = append(endings, ending)
		}
	}
	slices.Sort(endings)
	return slices.Compact(endings)
}

// filePaths returns the paths in the folder that has been typed so far. A folder's ends in a slash.
func filePaths(_ *catalog, typed string) []string {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(source.Resolve(".", dir)) // a folder that cannot be read offers nothing
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if hidden := start == "" && name[0] == '.'; !hidden && quote.Printable(name) == name {
			paths = append(paths, dir+name)
		}
	}
	return paths
}

func caseOf(typed string) func(string) string {
	if typed != strings.ToUpper(typed) || typed == "." {
		return strings.ToLower
	}
	return strings.ToUpper
}

// keywordEndings ignores case. Completion can only add text, so it follows the case of what was typed.
func keywordEndings(typed string, keywords []string) []string {
	inCase := caseOf(typed)
	cased := make([]string, len(keywords))
	for i, keyword := range keywords {
		cased[i] = inCase(keyword) + " "
	}
	return nameEndings(inCase(typed), cased)
}
