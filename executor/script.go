package executor

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/parser"
)

// ExecScript runs a script's statements as they are read, discards their rows, and
// returns the sum of what they did. It stops at the first error; what ran before that stays done.
// A transaction that the script begins and does not end is discarded, which is an error.
func (s *Session) ExecScript(ctx context.Context, script io.Reader) (Result, error) {
	callers := s.transaction
	total, err := s.runAll(ctx, parser.NewScanner(script, "<script>", ""))
	if s.transaction == callers {
		return total, err
	}
	unfinished := s.Close()
	if err == nil {
		err = unfinished
	}
	return total, err
}

func (s *Session) runAll(ctx context.Context, scanner *parser.Scanner) (total Result, err error) {
	for {
		text, err := scanner.Next()
		switch {
		case errors.Is(err, io.EOF):
			return total, nil
		case err != nil:
			return total, diag.From(err, diag.IO)
		case strings.HasPrefix(text.Body(), "."):
			refusal := diag.New(diag.Unsupported, "dot commands belong to the shell").WithHint("use statements, such as SHOW TABLES")
			refusal.Position = text.Position(text.Start, text.Start+1)
			return total, refusal
		}
		summary, err := s.run(ctx, &text, nil, discard)
		read, write := summary.Units.Total()
		total.Count += summary.Count
		total.ReadUnits += read
		total.WriteUnits += write
		if err != nil {
			return total, err
		}
	}
}
