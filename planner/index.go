package planner

import (
	"errors"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// index builds an index's definition, without checking it against DynamoDB's rules.
func (p *planner) index(
	table *schema.Table, tree *grammar.InlineIndex, known []schema.Attribute, retyping retyping,
) (schema.Index, error) {
	index := schema.Index{
		Name: tree.Name.Text, Local: tree.Kind.Local,
		Projection: schema.Projection{All: true}, KeysTogether: tree.Body.KeysTogether,
	}
	var err error
	index.Key, err = keyOf(&tree.Body.Key, known, retyping)
	if err != nil {
		return index, err
	}
	// The short form of a local index names only its sort key.
	partition := table.Key.Attributes[0]
	if index.Local && len(index.Key.Attributes) == 1 && !index.Key.Has(partition.Name) {
		index.Key.Attributes = slices.Insert(index.Key.Attributes, 0, partition)
	}
	if projection := tree.Body.Projection; projection != nil {
		index.Projection.All = !projection.KeysOnly && projection.Include == nil
		for _, name := range projection.Include {
			index.Projection.Include = append(index.Projection.Include, name.Text)
		}
	}
	index.Throughput, err = p.throughput(tree.Body.Throughput)
	return index, err
}

func (p *planner) planCreateIndex(tree *grammar.NewIndex) (plan.Plan, error) {
	table, err := p.describe(tree.Table)
	if err != nil {
		return nil, err
	}
	inline := &grammar.InlineIndex{Kind: tree.Kind, Name: tree.Name, Body: tree.Body}
	if have := table.LastingIndex(tree.Name.Text); have != nil && tree.IfNotExists {
		return p.planExistingIndex(table, have, inline)
	}
	if tree.Kind.Local {
		return nil, p.tooLate(table, inline)
	}
	index, err := p.index(table, inline, table.TypedAttributes(), mayRetype)
	if err != nil {
		return nil, err
	}
	if _, err := table.AddIndex(index); err != nil {
		return nil, source.At(tree.Name.Span(), err)
	}
	return &plan.CreateIndex{
		SchemaChange: p.naming(tree.Name), Table: table.Name, Index: index, Rely: tree.Body.Rely,
	}, nil
}

// tooLate refuses a local index on a table that exists. That matters more than
// anything else wrong with it, so the rest is mended for the hint's sake.
func (p *planner) tooLate(table *schema.Table, tree *grammar.InlineIndex) error {
	known, guessed := guessTypes(table.TypedAttributes(), &tree.Body.Key)
	index, malformed := p.index(table, tree, known, mayRetype)
	if table.Index(index.Name) != nil {
		index.Name = table.FreeIndexName(index.Key)
	}
	_, err := table.AddIndex(index)
	refusal := diag.From(err, diag.LSIAfterCreate)
	switch {
	case malformed != nil:
		refusal.Hint = "a global index can be added at any time"
	case guessed != nil:
		refusal.Hint = "STRING is a guess for " + quote.Names(guessed) + "; " + refusal.Hint
	}
	return source.At(tree.Kind.Span(), err)
}

// guessTypes adds as strings the attributes of a key that have no type, and names them.
func guessTypes(known []schema.Attribute, key *grammar.Key) (all []schema.Attribute, guessed []string) {
	for _, a := range slices.Concat(key.Partition, key.Sort) {
		if a.Type == nil && schema.KindOf(known, a.Name.Text) == value.KindMissing {
			known = append(known, schema.Attribute{Name: a.Name.Text, Kind: value.KindString})
			guessed = append(guessed, a.Name.Text)
		}
	}
	return known, guessed
}

func (p *planner) planDropIndex(tree *grammar.DropIndex) (plan.Plan, error) {
	table, err := p.ownerOf(tree.Name, tree.Table)
	if err == nil {
		_, err = table.DropIndex(tree.Name.Text)
		err = source.At(tree.Name.Span(), err)
	}
	if tree.IfExists && errors.Is(err, diag.IndexNotFound) {
		return nothingToDo(err), nil
	}
	if err != nil {
		return nil, err
	}
	if tree.Kind.Local {
		return nil, source.At(tree.Kind.Span(), diag.New(diag.LSIDrop,
			"a local index can never be dropped, but %s is a global one", quote.Name(tree.Name.Text)).
			WithHint("%s", p.rewrite(tree.Kind.Span(), "GLOBAL INDEX")))
	}
	return &plan.DropIndex{SchemaChange: changeOf(tree.Name), Table: table.Name, Index: tree.Name.Text}, nil
}

func (p *planner) planAlterIndex(tree *grammar.AlterIndex) (plan.Plan, error) {
	table, err := p.ownerOf(tree.Name, tree.Table)
	if err != nil {
		return nil, err
	}
	if _, err := table.FindIndex(tree.Name.Text); err != nil {
		return nil, source.At(tree.Name.Span(), err)
	}
	if tree.SetKeysTogether || tree.DropKeysTogether {
		promise := schema.Promise{KeysTogether: tree.Name.Text}
		return &plan.SetPromise{
			SchemaChange: changeOf(tree.Name), Table: table.Name, Promise: promise,
			Drop: tree.DropKeysTogether, Rely: tree.Rely,
		}, nil
	}
	return p.planThroughput(table, tree.Name.Text, tree.Name, &tree.Throughput)
}

// ownerOf returns the table after ON or, without ON, the one table that has the index.
func (p *planner) ownerOf(index grammar.Name, on *grammar.Name) (*schema.Table, error) {
	if on != nil {
		return p.describe(*on)
	}
	owners, err := p.tablesWithIndex(index.Text)
	name := quote.Name(index.Text)
	switch {
	case err != nil:
		return nil, err
	case len(owners) == 0:
		return nil, source.At(index.Span(), diag.New(diag.IndexNotFound, "no table has an index %s", name).
			WithHint("SHOW INDEXES;"))
	case len(owners) > 1:
		first := quote.Name(owners[0].Name)
		return nil, source.At(index.Span(), diag.New(diag.InvalidSchema, "both %s and %s have an index %s",
			first, quote.Name(owners[1].Name), name).
			WithHint("say which:\n%s", p.extend(index.Span(), "ON "+first)))
	}
	return owners[0], nil
}

func (p *planner) tablesWithIndex(index string) ([]*schema.Table, error) {
	names, err := p.Tables()
	if err != nil {
		return nil, err
	}
	var owners []*schema.Table
	for _, name := range names {
		switch table, err := p.Describe(name); {
		case errors.Is(err, fault.ErrDenied), errors.Is(err, diag.TableNotFound): // someone else's, or dropped since
		case err != nil:
			return nil, err
		case table.Index(index) != nil:
			owners = append(owners, table)
		}
	}
	return owners, nil
}
