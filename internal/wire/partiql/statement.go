// Package partiql reads DynamoDB's own dialect of PartiQL, which is not keyql's SQL,
// into the trees of package expr. It makes every refusal that needs no table.
package partiql

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// MaxLength is the most characters in a statement.
const MaxLength = 8192

// Verb is the kind of a statement.
type Verb uint8

// The verbs. Exists is a condition in a transaction of writes.
const (
	Select Verb = iota
	Insert
	Update
	Delete
	Exists
)

// Statement is a statement with its parameters bound.
type Statement struct {
	Verb         Verb
	Table, Index string
	Where        *expr.Condition
	Args         expr.Args

	Columns []Column // nil for all
	Order   []access.Ordering

	Item         value.Item // to insert
	Update       expr.Update
	ReturnValues string // as UpdateItem spells it, or empty
}

// Column is a path to select, which comes out flat, under the end of its name.
type Column struct {
	Name string
	Path expr.Path
}

// Parse reads a statement. Parameters that it has no ? for are ignored.
func Parse(text string, parameters []value.Value) (*Statement, error) {
	if utf8.RuneCountInString(text) > MaxLength {
		return nil, api.Validation("A statement is at most %d characters", MaxLength)
	}
	s, err := scan(text)
	if err != nil {
		return nil, err
	}
	tree, err := s.tree()
	if err != nil {
		return nil, err
	}
	b := binder{scanned: s}
	if err := b.readLiterals(parameters); err != nil {
		return nil, err
	}
	err = b.statement(tree)
	if _, worded := errors.AsType[*api.Error](err); err != nil && !worded {
		return nil, explain(err)
	}
	return &b.Statement, err
}

// Row returns what a SELECT gives of an item.
func (s *Statement) Row(item value.Item) value.Item {
	if s.Columns == nil {
		return item
	}
	attributes := make([]value.Attribute, len(s.Columns))
	for i, c := range s.Columns {
		attributes[i] = value.Attribute{Name: c.Name, Value: c.Path.Get(item)}
	}
	return value.NewItem(attributes...)
}

// Projection returns the top-level attributes that Row reads, or nil for all.
func (s *Statement) Projection() *expr.Projection {
	if s.Columns == nil {
		return nil
	}
	paths := make([]expr.Path, len(s.Columns))
	for i, c := range s.Columns {
		paths[i].Attribute = c.Path.Attribute
	}
	slices.SortFunc(paths, func(a, b expr.Path) int { return strings.Compare(a.Attribute, b.Attribute) })
	projection, _ := expr.NewProjection(slices.CompactFunc(paths, expr.Path.Equal)) // distinct attributes do not clash
	return projection
}

// binder builds one Statement from the tree of its shape.
type binder struct {
	Statement
	*scanned
	values []value.Value // of the literals
}

var errAlias = api.Validation("Aliasing is not supported")

func (b *binder) statement(tree *statement) error {
	switch {
	case tree.Select != nil:
		return b.selection(tree.Select)
	case tree.Exists != nil:
		b.Verb = Exists
		return b.selection(tree.Exists)
	case tree.Insert != nil:
		return b.insertion(tree.Insert)
	case tree.Update != nil:
		return b.update(tree.Update)
	case tree.From != nil:
		f := tree.From
		return b.update(&update{Table: f.Table, Clauses: f.Clauses, Where: f.Where, Returning: f.Returning})
	}
	return b.deletion(tree.Delete)
}

// source reads the table and the condition.
func (b *binder) source(from target, where *condition) (err error) {
	b.Table, b.Index = unquote(from.Table), unquote(from.Index)
	switch {
	case from.Alias != "":
		return errAlias
	case b.Index != "" && b.Verb != Select:
		return api.Validation("This operation is not supported on an index")
	case where == nil:
		return nil
	}
	b.Where, err = where.Bind(b.factor)
	if err != nil {
		return err
	}
	return b.Where.Prepare(b.Args)
}

func (b *binder) selection(tree *selection) error {
	names := map[string]bool{}
	for i := range tree.Columns {
		c, err := b.column(&tree.Columns[i])
		if err != nil {
			return err
		}
		if names[c.Name] {
			return api.Validation("Duplicate identifiers in select clause: %s", c.Name)
		}
		names[c.Name] = true
		b.Columns = append(b.Columns, c)
	}
	for _, term := range tree.Order {
		by, err := b.path(&term.Path)
		if err != nil {
			return err
		}
		b.Order = append(b.Order, access.Ordering{Path: by, Descending: term.Descending})
	}
	return b.source(tree.From, tree.Where)
}

func (b *binder) column(tree *column) (Column, error) {
	switch {
	case tree.Alias != "":
		return Column{}, errAlias
	case tree.Value.Path == nil:
		at := b.tokens[tree.Start]
		return Column{}, api.Validation("Unexpected path component at %s:%d", at.Pos, len(at.Value))
	}
	built, err := b.path(tree.Value.Path)
	name := built.Attribute
	for _, s := range built.Steps {
		if s.InList {
			name += "[" + strconv.Itoa(s.Position) + "]"
		} else {
			name = s.Key
		}
	}
	return Column{name, built}, err
}

func (b *binder) insertion(tree *insertion) error {
	b.Verb = Insert
	item, err := b.constant(&tree.Item)
	if err != nil {
		return err
	}
	if item.Kind() != value.KindMap {
		return api.Validation("Unsupported operation: " +
			"Inserting multiple items in a single statement is not supported, " +
			`use "INSERT INTO tableName VALUE item" instead`)
	}
	b.Item = item.Item()
	return b.source(tree.Into, nil)
}

func (b *binder) deletion(tree *deletion) error {
	b.Verb, b.ReturnValues = Delete, tree.Returning.returnValues()
	if b.ReturnValues != "" && b.ReturnValues != "ALL_OLD" {
		return api.Validation("Invalid returning clause. Only RETURNING ALL OLD * is allowed in DELETE statements.")
	}
	return b.source(tree.From, tree.Where)
}

func (r *returning) returnValues() string {
	if r == nil {
		return ""
	}
	which, when := "ALL", "OLD"
	if r.Modified {
		which = "UPDATED"
	}
	if r.New {
		when = "NEW"
	}
	return which + "_" + when
}
