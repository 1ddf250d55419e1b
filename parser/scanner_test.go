package parser_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

func split(r io.Reader) ([]source.Text, error) {
	var texts []source.Text
	for scanner := parser.NewScanner(r, "x.sql", ""); ; {
		text, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return texts, err
		}
		texts = append(texts, text)
	}
}

// withPositions returns each statement after its line and column.
func withPositions(texts []source.Text) []string {
	var found []string
	for _, text := range texts {
		at := text.Position(text.Start, text.Start)
		found = append(found, fmt.Sprintf("%d:%d %s", at.Line, at.Column, text.Body()))
	}
	return found
}

func TestScannerCutsAtSemicolons(t *testing.T) {
	for script, want := range map[string][]string{
		"":                              nil,
		" ;; -- nothing\n/* here; */ ;": nil,
		"a; b;\n  c":                    {"1:1 a;", "1:4 b;", "2:3 c"},
		"'é;' ; b":                      {"1:1 'é;' ;", "1:8 b"},
		`a 'it''s;' "x"";"; b`:          {`1:1 a 'it''s;' "x"";";`, "1:20 b"},
		`a E'\'; b`:                     {`1:1 a E'\';`, "1:9 b"},
		"a -- it's;\n b; c":             {"1:1 a -- it's;\n b;", "2:5 c"},
		"a /*/ ; */ b; c":               {"1:1 a /*/ ; */ b;", "1:15 c"},
		"a - -1 / 2; b-":                {"1:1 a - -1 / 2;", "1:13 b-"},
		"\ufeffa\r\n b;\r\nc;":          {"1:1 a\n b;", "3:1 c;"},
		"\xff\xfea\x00;\x00b\x00":       {"1:1 a;", "1:3 b"},
		"-- c\n.mode csv; x\r\na\n.b;":  {"2:1 .mode csv; x", "3:1 a\n.b;"},
		"-- c\ra -- d;\r b;\r.e\rf;":    {"2:1 a -- d;\n b;", "4:1 .e", "5:1 f;"},
		"a;\rb 'c\rd';\re;":             {"1:1 a;", "2:1 b 'c\nd';", "4:1 e;"},
		"a;\nb 'c\rd';":                 {"1:1 a;", "2:1 b 'c\rd';"},
		"a; 'never closed; b":           {"1:1 a;", "1:4 'never closed; b"},
	} {
		for name, r := range map[string]io.Reader{"whole": strings.NewReader(script),
			"by bytes": iotest.OneByteReader(strings.NewReader(script))} {
			if texts, err := split(r); err != nil || !slices.Equal(withPositions(texts), want) {
				t.Errorf("%q, read %s: got %q, %v; want %q", script, name, withPositions(texts), err, want)
			}
		}
	}
}

func TestScannerDropsWhatAFailedReadCutShort(t *testing.T) {
	broken := errors.New("broken")
	texts, err := split(io.MultiReader(strings.NewReader("BEGIN; DELETE FROM t"), iotest.ErrReader(broken)))
	if !errors.Is(err, diag.IO) || !errors.Is(err, broken) ||
		!slices.Equal(withPositions(texts), []string{"1:1 BEGIN;"}) {
		t.Errorf("got %q, %v", withPositions(texts), err)
	}
}

// endless is a reader that never ends, and counts what it has given.
type endless struct {
	char  byte
	given int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.char
	}
	e.given += len(p)
	return len(p), nil
}

func TestScannerRefusesAnEndlessStatement(t *testing.T) {
	for opening, char := range map[string]byte{"SELECT '": ';', "/*": ';', "--": 'x', "SELECT ": '(', ".mode": ' '} {
		rest := &endless{char: char}
		_, err := split(io.MultiReader(strings.NewReader("BEGIN;\n"+opening), rest))
		if !errors.Is(err, diag.TooComplex) || diag.From(err, diag.IO).Position.Line != 2 || rest.given > 17<<20 {
			t.Errorf("%s: got %v after %d bytes", opening, err, rest.given)
		}
	}
}

func TestPending(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a;": "", "a; -- b": "", ".tables": "", "/* a */": "",
		"a": ";", "a; b": ";", "a -- ;": ";", "a (b)": ";", "a -": ";",
		"a (": "(", "a 'b;": "'", `a "b''`: `"`, "a; /* b": "/*",
		"a (b;": "", "CREATE PATTERN p RATE 1/s AS SELECT (1;": "", "SELECT a AS (b;": "",
		"create pattern p rate 1/s as (a;": "(", "CREATE OR REPLACE PATTERN p AS /* ( */ (a (b; c);": "(",
		"CREATE PATTERN p RATE 1/s AS (a; b)": ";", "CREATE PATTERN p RATE 1/s AS (a; b); c (d;": "",
	} {
		if got := parser.Pending(text); got != want {
			t.Errorf("Pending(%q) = %q, want %q", text, got, want)
		}
	}
}
