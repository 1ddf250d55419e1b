package wire_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/keyql/keyql/repl"
)

var update = flag.Bool("update", false, "rewrite the transcripts' replies instead of comparing with them")

// TestTranscripts plays each file of testdata on a store of its own. A line is one of:
//
//	# a comment
//	> GetItem {"TableName": ...}     a request; Streams.GetRecords is one of Streams
//	? SELECT * FROM t                short for an ExecuteStatement with only that Statement
//	sql> WAIT '1s';                  statements of keyql's own
//
// Any other line is an answer, which -update writes. In a request, $(3*ab) stands for ababab,
// and $(NextToken) for the JSON of the latest member of that name in any reply.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := []byte(play(t, string(want)))
			if *update {
				if err := os.WriteFile(path, got, 0o644); err != nil {
					t.Fatal(err)
				}
			} else if changes := diff.Diff(path, want, "got", got); changes != nil {
				t.Errorf("%s", changes)
			}
		})
	}
}

type player struct {
	*client
	t      *testing.T
	latest map[string]json.RawMessage // the members of earlier replies
}

func play(t *testing.T, transcript string) string {
	p := player{newClient(t), t, map[string]json.RawMessage{}}
	var played strings.Builder
	for line := range strings.Lines(transcript) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
		case "", "#":
			played.WriteString(line)
		case ">":
			operation, body, _ := strings.Cut(rest, " ")
			played.WriteString(line + p.call(operation, body) + "\n")
		case "?":
			played.WriteString(line + p.call("ExecuteStatement", statementRequest(rest)) + "\n")
		case "sql>":
			played.WriteString(line + p.run(rest))
		}
	}
	return played.String()
}

// run returns what statements print, without the blank lines, which would be taken for the file's own.
func (p *player) run(statements string) string {
	var printed strings.Builder
	shell := repl.New(p.session, repl.Config{Stdout: &printed, Stderr: &printed, KeepGoing: true})
	shell.Run(p.t.Context(), repl.Script{Text: strings.NewReader(p.expand(statements)), Name: "sql"})
	return strings.ReplaceAll(printed.String(), "\n\n", "\n")
}

func statementRequest(statement string) string {
	body, _ := json.Marshal(map[string]string{"Statement": statement}) // strings always encode
	return string(body)
}

// call returns the reply's status and body, with any long run of x counted instead of shown.
func (p *player) call(operation, body string) string {
	reply := p.send(signed(operation, p.expand(body)))
	if reply == nil {
		return "(connection dropped)"
	}
	p.remember(reply.Body.Bytes())
	shown := longRun.ReplaceAllStringFunc(reply.Body.String(), func(run string) string { return fmt.Sprintf("$(%d*x)", len(run)) })
	return fmt.Sprintf("%d %s", reply.Code, strings.TrimSpace(shown))
}

var (
	longRun   = regexp.MustCompile(`x{20,}`)
	reference = regexp.MustCompile(`\$\((?:(\d+)\*(.+?)|(\w+))\)`)
)

func (p *player) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		parts := reference.FindStringSubmatch(written)
		if count, err := strconv.Atoi(parts[1]); err == nil {
			return strings.Repeat(parts[2], count)
		}
		if p.latest[parts[3]] == nil {
			p.t.Errorf("no reply has had %s", parts[3])
		}
		return string(p.latest[parts[3]])
	})
}

func (p *player) remember(reply json.RawMessage) {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	if json.Unmarshal(reply, &members) == nil {
		for name, member := range members {
			p.remember(member)
			p.latest[name] = member
		}
	} else if json.Unmarshal(reply, &elements) == nil {
		for _, element := range elements {
			p.remember(element)
		}
	}
}
