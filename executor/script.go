package executor

import (
	"context"
	"io"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

// ExecScript runs a script's statements as they are read, discards their rows, and
// returns the sum of what they did. It stops at the first error; what ran before that stays done.
// A transaction that the script begins and does not end is discarded, which is an error.
func (s *Session) ExecScript(ctx context.Context, script io.Reader) (Result, error) {
	return s.RunScript(parser.NewScanner(script, "<script>", ""), func(text *source.Text) (report.Summary, error) {
		return s.Run(ctx, text, discard)
	})
}

// RunScript is ExecScript for keyql's own packages, whose function passes each statement to Run.
func (s *Session) RunScript(
	script *parser.Scanner, run func(*source.Text) (report.Summary, error),
) (total Result, err error) {
	before := s.transaction
	// Even after a panic, the script's transaction must not take in the next caller's writes.
	defer func() {
		if s.transaction == before {
			return
		}
		if unfinished := s.Close(); unfinished != nil && err == nil {
			err = diag.From(unfinished, diag.TransactionInvalid).WithHint("send BEGIN and COMMIT in one call")
		}
	}()
	err = script.Each(func(text *source.Text) error {
		if strings.HasPrefix(text.Body(), ".") {
			refusal := diag.New(diag.Unsupported, "dot commands belong to the shell").
				WithHint("use statements, such as SHOW TABLES")
			refusal.Position = text.Position(text.Start, text.Start+1)
			return refusal
		}
		summary, err := run(text)
		read, write := summary.Units.Total()
		total.Count += summary.Count
		total.ReadUnits += read
		total.WriteUnits += write
		return err
	})
	return total, err
}
