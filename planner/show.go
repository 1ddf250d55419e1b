package planner

import (
	"cmp"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

// ShownIndex finds the index of SHOW CREATE INDEX, and its table.
func ShownIndex(statement *parser.Statement, tree *grammar.ShowCreate, env Env) (*schema.Table, *schema.Index, error) {
	p := &planner{Env: env, statement: statement}
	if tree.Format == "" {
		last := cmp.Or(tree.On, tree.Index).Span()
		err := diag.New(diag.Syntax, "SHOW CREATE INDEX needs AS JSON, AS CLOUDFORMATION or AS TERRAFORM")
		return nil, nil, source.At(last, err.WithHint("%s", p.extend(last, "AS CLOUDFORMATION")))
	}
	table, err := p.ownerOf(*tree.Index, tree.On)
	if err != nil {
		return nil, nil, err
	}
	index, err := table.FindIndex(tree.Index.Text)
	return table, index, source.At(tree.Index.Span(), err)
}
