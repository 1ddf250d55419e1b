package planner

import (
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

func (p *planner) planDropTable(tree *grammar.DropTable) (plan.Plan, error) {
	_, err := p.describe(tree.Name)
	if tree.IfExists && errors.Is(err, diag.TableNotFound) {
		return nothingToDo(err), nil
	}
	if err != nil {
		return nil, err
	}
	return &plan.DropTable{SchemaChange: plan.SchemaChange{Span: tree.Name.Span()}, Table: tree.Name.Text}, nil
}

// nothingToDo is the plan for an error that IF EXISTS forgives.
func nothingToDo(forgiven error) plan.Plan {
	return &plan.Nothing{Reason: diag.From(forgiven, diag.InvalidSchema).Message}
}

func (p *planner) planAlterTable(tree *grammar.AlterTable) (plan.Plan, error) {
	switch {
	case tree.Add != nil:
		return p.planCreateIndex(&grammar.NewIndex{Kind: tree.Add.Kind, Name: tree.Add.Name, Table: tree.Name, Body: tree.Add.Body})
	case tree.Drop != nil && tree.Drop.Table != nil:
		return nil, source.At(tree.Drop.Table.Span(), diag.New(diag.Syntax, "ALTER TABLE has already named the table").WithHint("leave out ON"))
	case tree.Drop != nil:
		drop := *tree.Drop
		drop.Table = &tree.Name
		return p.planDropIndex(&drop)
	}
	table, err := p.describe(tree.Name)
	if err != nil {
		return nil, err
	}
	if tree.Attribute != nil {
		return planNotNull(table, tree.Attribute)
	}
	if tree.Options == nil {
		return p.planThroughput(table, "", tree.Name, tree.Throughput)
	}
	change, err := p.optionChange(table, tree.Options)
	return &plan.SetOptions{SchemaChange: plan.SchemaChange{Span: tree.Name.Span()}, Table: table.Name, Change: change}, err
}

func (p *planner) planThroughput(table *schema.Table, index string, name grammar.Name, tree *grammar.Throughput) (plan.Plan, error) {
	throughput, err := p.throughput(tree)
	if err != nil {
		return nil, err
	}
	if _, err := table.WithThroughput(index, throughput); err != nil {
		return nil, source.At(name.Span(), err)
	}
	return &plan.SetThroughput{SchemaChange: plan.SchemaChange{Span: name.Span()}, Table: table.Name, Index: index, Throughput: throughput}, nil
}
