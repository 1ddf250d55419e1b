package datafile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
)

// read saves content under a name and reads it back, as "line item" pairs.
func read(t *testing.T, name, format, content string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := datafile.Open(path, datafile.Options{Format: format})
	if err != nil {
		return "", err
	}
	defer r.Close()
	var rows []string
	for {
		item, line, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
		rows = append(rows, fmt.Sprint(line, " ", item))
	}
	if done, total := r.Progress(); done != total || total != int64(len(content)) {
		t.Errorf("progress is %d of %d, want all of %d", done, total, len(content))
	}
	return strings.Join(rows, "; "), nil
}

func TestSavedFormsReadAlike(t *testing.T) {
	const clean, want = "{\"a\":\"Lệ\"}\n\n{\"a\":2}\n", "1 {'a': 'Lệ'}; 3 {'a': 2}"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, format, content string }{
		{"clean.jsonl", "", clean},
		{"UPPER.NDJSON", "", clean},
		{"named.txt", "jsonl", clean},
		{"crlf.jsonl", "", strings.ReplaceAll(clean, "\n", "\r\n")},
		{"spaces.jsonl", "", strings.ReplaceAll(clean, "\n", " \t\n ")},
		{"unended.jsonl", "", strings.TrimSpace(clean)},
		{"bom.jsonl", "", "\uFEFF" + clean},
		{"joined.jsonl", "", strings.ReplaceAll(clean, "{", "\uFEFF{")},
		{"utf16.jsonl", "", wide},
	} {
		if got, err := read(t, c.name, c.format, c.content); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, want)
		}
	}
}

func TestEmptyFile(t *testing.T) {
	if got, err := read(t, "x.jsonl", "", ""); got != "" || err != nil {
		t.Errorf("got %q, %v; want no rows", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name, format, content string
		code                  diag.Code
		message, hint         string
	}{
		{"x.jsonl", "", "{}\n\n{\"n\":1e999}", diag.Import, "x.jsonl:3: attribute n: the number is out of range", ""},
		{"x.jsonl", "", "\uFEFF{\"s\":\"\xe9\"}", diag.Import, "x.jsonl:1: attribute s: the text is not valid UTF-8", "save the file as UTF-8"},
		{"x.jsonl", "", "{\n\"a\": 1\n}", diag.Import, "x.jsonl:1: not valid JSON", "JSON Lines has one"},
		{"x.jsonl", "", "{}\n" + strings.Repeat("x", 5<<20), diag.Import, "x.jsonl:2: the line is over the limit of 4 MB", "JSON Lines has one"},
		{"x.jsonl", "", "{}\r{}\r", diag.Import, "x.jsonl:1: not valid JSON", "bare CR"},
		{"x.jsonl", "", "[\n{}\n]", diag.Import, "x.jsonl:1: not valid JSON", "a JSON array"},
		{"x.txt", "", "{}", diag.Import, "x.txt: the name does not end in .jsonl", "FORMAT jsonl"},
		{"x.jsonl", "xml", "{}", diag.Unsupported, "IMPORT does not read the format xml", "FORMAT jsonl"},
	} {
		_, err := read(t, c.name, c.format, c.content)
		got, ok := errors.AsType[*diag.Error](err)
		if !ok || got.Code != c.code || !strings.HasPrefix(got.Message, c.message) || !strings.Contains(got.Hint, c.hint) {
			t.Errorf("got %#v, want %s: %s, with the hint %q", err, c.code, c.message, c.hint)
		}
	}
}

func TestUnreadablePaths(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{folder, filepath.Join(folder, "absent.jsonl")} {
		if _, err := datafile.Open(path, datafile.Options{}); !errors.Is(err, diag.IO) {
			t.Errorf("Open(%s) = %v, want an io error", path, err)
		}
	}
}
