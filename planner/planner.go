// Package planner decides how a statement will run: which key or index serves it,
// and which key ranges to read. It makes every refusal that needs no data.
//
// It is pure, and it never changes an answer: an index is chosen only when it is
// sure to hold every item that matches. Unless a statement computes, its
// plan rests on its shape and never on its values, so it can be kept and used again.
package planner

import (
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
)

// Env is what the planner may know besides the statement.
type Env struct {
	Describe  func(table string) (*schema.Table, error)
	Tables    func() ([]string, error)
	AllowScan bool // as if the statement said ALLOW SCAN
	// Doubt, if set, is told of a table whose best index lost only for being Unchecked.
	Doubt func(table string)
	// Calc, if set, has the clock and the seed for the parts of a statement that are worked out once.
	Calc *calc.Env
}

// Plan plans any statement, and those inside it.
func Plan(statement *parser.Statement, tree *grammar.Statement, env Env) (plan.Plan, error) {
	if env.Calc == nil {
		env.Calc = &calc.Env{Context: context.Background(), Clock: time.Now, Seeds: rand.NewPCG(rand.Uint64(), 0)}
	}
	p := &planner{Env: env, statement: statement}
	planned, err := p.plan(tree)
	if err != nil {
		return nil, err
	}
	*planned.Shared() = plan.Common{Warnings: p.warnings, OneOff: p.oneOff}
	return planned, nil
}

func (p *planner) plan(tree *grammar.Statement) (plan.Plan, error) {
	switch {
	case tree.Select != nil:
		return p.planSelect(tree.Select)
	case tree.Explain != nil:
		return p.planExplain(tree.Explain)
	case tree.Export != nil:
		return p.planExport(tree.Export)
	case tree.Insert != nil:
		return p.planInsert(tree.Insert)
	case tree.Update != nil:
		return p.planUpdate(tree.Update)
	case tree.FromUpdate != nil:
		return p.planUpdate(tree.FromUpdate.AsUpdate())
	case tree.Delete != nil:
		return p.planChange(plan.DeleteVerb, &tree.Delete.From, nil, &tree.Delete.Scope)
	case tree.Exists != nil:
		return p.planExists(tree.Exists)
	case tree.Import != nil && tree.Import.Model:
		return p.planImportModel(tree.Import)
	case tree.Import != nil:
		return p.planImport(tree.Import)
	case tree.CreatePattern != nil:
		return p.planPattern(tree.CreatePattern)
	case tree.Assert != nil:
		return p.planAssert(tree.Assert)
	case tree.CreateTable != nil:
		return p.planCreateTable(tree.CreateTable)
	case tree.DropTable != nil:
		return p.planDropTable(tree.DropTable)
	case tree.CreateIndex != nil:
		return p.planCreateIndex(tree.CreateIndex)
	case tree.DropIndex != nil:
		return p.planDropIndex(tree.DropIndex)
	case tree.AlterTable != nil:
		return p.planAlterTable(tree.AlterTable)
	case tree.AlterIndex != nil:
		return p.planAlterIndex(tree.AlterIndex)
	case tree.DropPattern != nil:
		return &plan.DropPattern{Name: nameOf(tree.DropPattern.Name), IfExists: tree.DropPattern.IfExists}, nil
	case tree.Begin:
		return &plan.Begin{}, nil
	case tree.Commit:
		return &plan.Commit{}, nil
	case tree.Rollback:
		return &plan.Rollback{}, nil
	case tree.Show != nil:
		return p.planShow(tree.Show)
	case tree.Describe != nil:
		return &plan.Describe{Table: nameOf(*tree.Describe)}, nil
	case tree.Check != nil:
		return &plan.CheckTable{Table: nameOf(*tree.Check)}, nil
	case tree.Set != nil:
		return p.planSet(tree.Set)
	case tree.Wait != nil:
		return p.planWait(tree.Wait)
	case tree.ResetCapacity:
		return &plan.ResetCapacity{}, nil
	case tree.ResetDatabase:
		return &plan.ResetDatabase{}, nil
	case tree.Truncate != nil:
		return &plan.Truncate{Table: nameOf(*tree.Truncate)}, nil
	case tree.Assume != nil:
		return p.planAssume(tree.Assume)
	case tree.Advise:
		return &plan.Advise{}, nil
	case tree.Design != nil:
		return planDesign(tree.Design), nil
	case tree.Help != nil:
		return &plan.Help{Topic: strings.Join(tree.Help.Topic, " ")}, nil
	}
	panic("planner: a kind of statement has no plan")
}

func nameOf(name grammar.Name) plan.Name { return plan.Name{Text: name.Text, Span: name.Span()} }

// planner holds what is gathered while one statement is planned.
type planner struct {
	Env
	statement *parser.Statement

	table *schema.Table
	typed []schema.Attribute // the table's declared attributes and keys
	keys  []schema.Attribute // those that a value of another type may not be compared with
	slots []plan.Slot

	written map[*calc.Node]*grammar.Literal // the nodes that are values just as they were written

	tests, operations, foldedBytes int // so far, against their limits

	oneOff   bool
	assigned []string // the attributes that an update gives a value
	warnings []string
	misquote string // the hint for a name that probably does not say what was meant
}

func (p *planner) describe(name grammar.Name) (*schema.Table, error) {
	table, err := p.Describe(name.Text)
	return table, source.At(name.Span(), err)
}
