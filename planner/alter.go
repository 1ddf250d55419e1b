package planner

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/value"
)

func (p *planner) planDropTable(tree *grammar.DropTable) (plan.Plan, error) {
	_, err := p.describe(tree.Name)
	if tree.IfExists && errors.Is(err, diag.TableNotFound) {
		return nothingToDo(err), nil
	}
	if err != nil {
		return nil, err
	}
	return &plan.DropTable{SchemaChange: changeOf(tree.Name), Table: tree.Name.Text}, nil
}

// nothingToDo is the plan for an error that IF EXISTS forgives.
func nothingToDo(forgiven error) plan.Plan {
	return &plan.Nothing{Reason: diag.From(forgiven, diag.InvalidSchema).Message}
}

func (p *planner) planAlterTable(tree *grammar.AlterTable) (plan.Plan, error) {
	switch {
	case tree.Add != nil:
		return p.planCreateIndex(&grammar.NewIndex{
			Kind: tree.Add.Kind, Name: tree.Add.Name, Table: tree.Name, Body: tree.Add.Body,
		})
	case tree.Drop != nil && tree.Drop.Table != nil:
		return nil, source.At(tree.Drop.Table.Span(), diag.New(diag.Syntax, "ALTER TABLE has already named the table").
			WithHint("leave out ON"))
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
	return &plan.SetOptions{SchemaChange: changeOf(tree.Name), Table: table.Name, Change: change}, err
}

func (p *planner) planThroughput(
	table *schema.Table, index string, name grammar.Name, tree *grammar.Throughput,
) (plan.Plan, error) {
	throughput, err := p.throughput(tree)
	if err != nil {
		return nil, err
	}
	if _, err := table.WithThroughput(index, throughput); err != nil {
		return nil, source.At(name.Span(), err)
	}
	return &plan.SetThroughput{SchemaChange: changeOf(name), Table: table.Name, Index: index,
		Throughput: throughput}, nil
}

// tableOption is one name that WITH and SET take. NULL gives each its default.
type tableOption struct {
	name, takes string
	kind        value.Kind
	set         func(*schema.Options, value.Value)
}

var tableOptions = []tableOption{
	{"ttl", "an attribute's name in single quotes", value.KindString,
		func(o *schema.Options, v value.Value) { o.TTL = strings.Clone(v.Text()) }},
	{"stream", "a view such as 'NEW_AND_OLD_IMAGES'", value.KindString, func(o *schema.Options, v value.Value) {
		o.Stream = schema.StreamView(strings.ToUpper(v.Text()))
	}},
	{"tags", "a map of strings, such as {team: 'a'}", value.KindMap, func(o *schema.Options, v value.Value) {
		o.Tags = nil
		for key, text := range v.Item().All() {
			o.Tags = append(o.Tags, schema.Tag{Key: key, Value: text.Text()})
		}
	}},
	{"deletion_protection", "TRUE or FALSE", value.KindBool,
		func(o *schema.Options, v value.Value) { o.DeletionProtection = v.Bool() }},
	{"point_in_time_recovery", "TRUE or FALSE", value.KindBool,
		func(o *schema.Options, v value.Value) { o.PointInTimeRecovery = v.Bool() }},
	{"max_read_units", wholeUnits, value.KindNumber,
		func(o *schema.Options, v value.Value) { o.Limits.Maximum.Read = unitsOf(v) }},
	{"max_write_units", wholeUnits, value.KindNumber,
		func(o *schema.Options, v value.Value) { o.Limits.Maximum.Write = unitsOf(v) }},
	{"table_class", "a class such as 'STANDARD'", value.KindString, func(o *schema.Options, v value.Value) {
		o.Class = schema.ClassOf(strings.Clone(strings.ToUpper(v.Text())))
	}},
	{"encryption_key", "a KMS key in single quotes", value.KindString, func(o *schema.Options, v value.Value) {
		o.Encryption = strings.Clone(v.Text())
	}},
}

const wholeUnits = "a whole number of units a second, from 1"

// unitsOf returns 0 for anything but a whole number above 0.
func unitsOf(v value.Value) int64 {
	units, err := strconv.ParseInt(v.Text(), 10, 64)
	if err != nil {
		return 0
	}
	return max(0, units)
}

func findOption(name grammar.Name) (tableOption, error) {
	var names []string
	for _, option := range tableOptions {
		if strings.EqualFold(option.name, name.Text) {
			return option, nil
		}
		names = append(names, option.name)
	}
	err := diag.New(diag.InvalidSchema, "a table has no option %.60s", name.Text).
		WithHint("the options are %s", strings.Join(names, ", "))
	if closest, ok := suggest.Closest(name.Text, names); ok {
		err.Hint = "did you mean " + closest + "?"
	}
	return tableOption{}, source.At(name.Span(), err)
}

func (o tableOption) accepts(v value.Value) bool {
	for _, inner := range v.Item().All() {
		if inner.Kind() != value.KindString {
			return false
		}
	}
	if v.Kind() == value.KindNumber && unitsOf(v) == 0 {
		return false
	}
	return v == value.Null() || v.Kind() == o.kind && v != value.String("")
}

// optionChange returns the change that some options make, once it has checked them against the table.
func (p *planner) optionChange(table *schema.Table, options *grammar.Options) (func(*schema.Options), error) {
	var changes []func(*schema.Options)
	given, trial := map[string]bool{}, table.Options
	for _, tree := range cmp.Or(options, &grammar.Options{}).List {
		option, err := findOption(tree.Name)
		if err != nil {
			return nil, err
		}
		v, err := plan.Evaluate(&tree.Value, p.statement.Values)
		switch {
		case err != nil:
			return nil, err
		case given[option.name]:
			return nil, badSchema(tree.Name.Span(), "%s is given twice", option.name)
		case !option.accepts(v):
			return nil, badSchema(tree.Value.Span, "%s takes %s, or NULL", option.name, option.takes)
		}
		given[option.name] = true
		option.set(&trial, v)
		if v.Kind() == value.KindNumber && !table.Throughput.OnDemand() {
			return nil, badSchema(tree.Name.Span(), "%s is only for a table that is ON DEMAND", option.name)
		}
		if _, err := table.WithOptions(trial); err != nil {
			return nil, source.At(tree.Value.Span, err)
		}
		changes = append(changes, func(o *schema.Options) { option.set(o, v) })
	}
	kind := schema.KindOf(table.TypedAttributes(), trial.TTL)
	if given["ttl"] && kind != value.KindMissing && kind != value.KindNumber {
		p.warnings = append(p.warnings, fmt.Sprintf("%s is a %s, and only a NUMBER of seconds since 1970 ever expires",
			quote.Name(trial.TTL), kind))
	}
	return func(o *schema.Options) {
		for _, change := range changes {
			change(o)
		}
	}, nil
}

// withNotNull adds the promises that stand beside a new table's attributes.
func withNotNull(table *schema.Table, tree *grammar.NewTable) (*schema.Table, error) {
	for _, element := range tree.Elements {
		a := element.Attribute
		if a == nil || !a.NotNull {
			continue
		}
		promised, err := withPromise(table, schema.Promise{NotNull: a.Name.Text}, a.Rely)
		if err != nil {
			return nil, source.At(a.Name.Span(), err)
		}
		table = promised
	}
	return table, nil
}

func withPromise(table *schema.Table, promise schema.Promise, rely bool) (*schema.Table, error) {
	promised, err := table.WithPromise(promise)
	if err != nil || !rely {
		return promised, err
	}
	return promised.Trusting(promise), nil
}

func planNotNull(table *schema.Table, tree *grammar.AlterAttribute) (plan.Plan, error) {
	promise := schema.Promise{NotNull: tree.Name.Text}
	switch {
	case !table.Key.Has(tree.Name.Text):
		return &plan.SetPromise{
			SchemaChange: changeOf(tree.Name), Table: table.Name, Promise: promise, Drop: tree.Drop, Rely: tree.Rely,
		}, nil
	case tree.Drop:
		return nil, badSchema(tree.Name.Span(), "%s is a key of %s, so every item must have it",
			quote.Name(tree.Name.Text), table.Owner(nil))
	}
	return &plan.Nothing{
		Reason: fmt.Sprintf("%s is a key of %s, so it is never NULL",
			quote.Name(tree.Name.Text), table.Owner(nil)),
	}, nil
}

// orPromise is the part of a hint that offers the promise that would spare a scan, or "".
func (p *planner) orPromise(r *request) string {
	promise, ix := access.PromiseFor(p.table, &r.Pattern)
	if ix == nil {
		return ""
	}
	return fmt.Sprintf("\nor, if every item with %s also has %s, promise that:\n%s;",
		quote.Names(schema.Names(ix.Key.Partition())), quote.Names(schema.Names(ix.Key.Sort())),
		p.table.PromiseSQL(promise))
}

// changeOf points the errors of a change of schema at a name.
func changeOf(name grammar.Name) plan.SchemaChange { return plan.SchemaChange{Span: name.Span()} }
