package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func badSchema(span source.Span, format string, args ...any) error {
	return source.At(span, diag.New(diag.InvalidSchema, format, args...))
}

// naming starts a plan that gives something a name, warning if DynamoDB would refuse it.
func (p *planner) naming(name grammar.Name) plan.SchemaChange {
	p.warnIfUnportable(name.Text)
	return plan.SchemaChange{Span: name.Span()}
}

func (p *planner) warnIfUnportable(name string) {
	if !schema.Portable(name) {
		p.warnings = append(p.warnings, fmt.Sprintf("DynamoDB refuses the name %s: it takes %s",
			quote.Name(name), schema.PortableNames))
	}
}

func (p *planner) planCreateTable(tree *grammar.NewTable) (plan.Plan, error) {
	table, err := p.newTable(tree)
	if err != nil {
		return nil, err
	}
	change, err := p.optionChange(table, tree.Options)
	if err != nil {
		return nil, err
	}
	change(&table.Options)
	if tree.IfNotExists {
		if have, err := p.describe(tree.Name); err == nil {
			p.warnings = nil // they are about what would have been made
			return p.planExistingTable(have, table, tree.Name)
		}
	}
	return &plan.CreateTable{SchemaChange: p.naming(tree.Name), Table: table}, nil
}

func (p *planner) newTable(tree *grammar.NewTable) (*schema.Table, error) {
	if tree.Like != nil {
		return p.tableLike(tree)
	}
	if len(tree.Elements) > maxColumns {
		return nil, tooMany(tree.Name.Span(), "attributes and indexes")
	}
	table, err := p.bareTable(tree)
	if err != nil {
		return nil, err
	}
	table, err = withNotNull(table, tree)
	if err != nil {
		return nil, err
	}
	return p.withIndexes(table, tree)
}

// bareTable builds the table without its indexes.
func (p *planner) bareTable(tree *grammar.NewTable) (*schema.Table, error) {
	table := schema.Definition{Name: tree.Name.Text}
	for _, element := range tree.Elements {
		if a := element.Attribute; a != nil {
			kind, err := kindOfType(&a.Type)
			if err != nil {
				return nil, err
			}
			table.Attributes = append(table.Attributes, schema.Attribute{Name: a.Name.Text, Kind: kind})
		}
	}
	key, err := primaryKey(tree)
	if err != nil {
		return nil, err
	}
	table.Key, err = keyOf(key, table.Attributes, keepTypes)
	if err != nil {
		return nil, err
	}
	undeclared := slices.DeleteFunc(slices.Clone(table.Key.Attributes), func(a schema.Attribute) bool {
		return slices.Contains(table.Attributes, a)
	})
	table.Attributes = slices.Concat(undeclared, table.Attributes)
	table.Throughput, err = p.throughput(tree.Throughput)
	if err != nil {
		return nil, err
	}
	built, err := schema.Build(table)
	return built, source.At(tree.Name.Span(), err)
}

// primaryKey gathers the table's key from PRIMARY KEY (...), or from beside the attributes.
func primaryKey(tree *grammar.NewTable) (*grammar.Key, error) {
	key := &grammar.Key{}
	for _, element := range tree.Elements {
		switch a := element.Attribute; {
		case element.PrimaryKey != nil && len(key.Partition)+len(key.Sort) == 0:
			key.Partition, key.Sort = element.PrimaryKey.Partition, element.PrimaryKey.Sort
		case element.PrimaryKey != nil:
			return nil, badSchema(element.PrimaryKey.Span(), "the table's key is already given")
		case a != nil && a.Partition && a.Sort:
			return nil, source.At(a.Name.Span(),
				diag.New(diag.Syntax, "%s cannot be both the partition key and the sort key", quote.Name(a.Name.Text)))
		case a != nil && a.Partition:
			key.Partition = append(key.Partition, grammar.TypedName{Name: a.Name})
		case a != nil && a.Sort:
			key.Sort = append(key.Sort, grammar.TypedName{Name: a.Name})
		}
	}
	if len(key.Partition) == 0 {
		return nil, source.At(tree.Name.Span(), diag.New(diag.InvalidSchema, "a table needs a partition key").
			WithHint("write PARTITION KEY beside an attribute, or add PRIMARY KEY (partition, sort)"))
	}
	return key, nil
}

// withIndexes adds the indexes. When a local one breaks a rule, it mends that
// index and goes on, so that the hint is a whole statement that works.
func (p *planner) withIndexes(table *schema.Table, tree *grammar.NewTable) (*schema.Table, error) {
	var first error
	known := knownTypes(table, tree)
	for _, element := range tree.Elements {
		inline := element.Index
		if inline == nil {
			continue
		}
		p.warnIfUnportable(inline.Name.Text)
		index, err := p.index(table, inline, known, keepTypes)
		if err != nil {
			return nil, cmp.Or(first, err)
		}
		grown, err := table.WithIndex(index)
		// DynamoDB takes a local index on the table's own sort key, but without a projection of its own that is a slip.
		if table.RepeatsSortKey(&index) && len(index.Key.Sort()) == 1 && inline.Body.Projection == nil {
			err = diag.New(diag.LSISortKey,
				"%s has the table's own sort key, so it needs another sort key, or a PROJECTION to be of use",
				quote.Name(index.Name))
		}
		if err != nil {
			first = cmp.Or(first, source.At(inline.Name.Span(), err))
			grown = mend(table, index, err)
		}
		if grown == nil {
			return nil, first
		}
		table = grown
		if inline.Body.Rely {
			table = table.Trusting(schema.Promise{KeysTogether: index.Name})
		}
	}
	if first != nil {
		lesson := fmt.Sprintf("a global index may have any key, and a table may have %d:", schema.DefaultGlobalQuota)
		if errors.Is(first, diag.LSIThroughput) {
			lesson = "provision the table instead:"
		}
		diag.From(first, diag.InvalidSchema).Hint = lesson + "\n" + table.SQL() + ";"
	}
	return table, first
}

// mend returns the table with a legal form of an illegal local index, or nil if there is none.
func mend(table *schema.Table, index schema.Index, refusal error) *schema.Table {
	if !index.Local {
		return nil
	}
	mended := *table
	if errors.Is(refusal, diag.LSIThroughput) {
		mended.Throughput = cmp.Or(table.Throughput, index.Throughput)
	} else {
		index.Local = false
	}
	index.Throughput = schema.Throughput{}
	mended.Indexes = append(slices.Clone(table.Indexes), index)
	built, err := mended.Checked()
	if err != nil {
		return nil
	}
	return built
}

// knownTypes lets one index's key use a type that another gives, whichever comes first.
func knownTypes(table *schema.Table, tree *grammar.NewTable) []schema.Attribute {
	known := slices.Clone(table.Attributes)
	for _, element := range tree.Elements {
		if element.Index == nil {
			continue
		}
		for _, a := range slices.Concat(element.Index.Body.Key.Partition, element.Index.Body.Key.Sort) {
			if kind, err := kindOfType(a.Type); err == nil && kind != value.KindMissing {
				known = append(known, schema.Attribute{Name: a.Name.Text, Kind: kind})
			}
		}
	}
	return known
}

var typeSpellings = map[string]string{
	"TEXT": "STRING", "VARCHAR": "STRING", "CHAR": "STRING", "BLOB": "BINARY",
	"INT": "NUMBER", "INTEGER": "NUMBER", "BIGINT": "NUMBER",
	"DECIMAL": "NUMBER", "NUMERIC": "NUMBER", "FLOAT": "NUMBER", "DOUBLE": "NUMBER", "REAL": "NUMBER",
}

// kindOfType returns KindMissing for no type.
func kindOfType(tree *grammar.Type) (value.Kind, error) {
	if tree == nil {
		return value.KindMissing, nil
	}
	kind, _ := value.ParseKind(cmp.Or(typeSpellings[strings.ToUpper(tree.Name)], tree.Name))
	if !tree.Set {
		return kind, nil
	}
	kind, ok := value.ParseKind(kind.String() + " SET")
	if !ok {
		return kind, badSchema(tree.Span(), "a set holds strings, numbers or binaries")
	}
	return kind, nil
}

// retyping says whether a key may give an attribute another type than the one declared.
type retyping bool

const (
	keepTypes retyping = false
	mayRetype retyping = true
)

// keyOf types a key's attributes.
func keyOf(tree *grammar.Key, known []schema.Attribute, retyping retyping) (schema.Key, error) {
	key := schema.Key{Partitions: len(tree.Partition)}
	if len(tree.Partition)+len(tree.Sort) > maxColumns {
		return key, tooMany(tree.Partition[0].Name.Span(), "attributes in a key")
	}
	for _, a := range slices.Concat(tree.Partition, tree.Sort) {
		given, err := kindOfType(a.Type)
		declared, name := schema.KindOf(known, a.Name.Text), quote.Name(a.Name.Text)
		switch {
		case err != nil:
			return key, err
		case given == value.KindMissing && declared == value.KindMissing:
			return key, source.At(a.Name.Span(),
				diag.New(diag.InvalidSchema, "%s has no type yet, and a key needs one", name).
					WithHint("give it here: %s STRING, %[1]s NUMBER or %[1]s BINARY", name))
		case retyping == keepTypes && given != value.KindMissing && declared != value.KindMissing && given != declared:
			return key, badSchema(a.Type.Span(), "%s is declared as a %s, so it cannot be a %s here",
				name, declared, given)
		}
		key.Attributes = append(key.Attributes, schema.Attribute{Name: a.Name.Text, Kind: cmp.Or(given, declared)})
	}
	return key, nil
}

func (p *planner) throughput(tree *grammar.Throughput) (schema.Throughput, error) {
	if tree == nil {
		return schema.Throughput{}, nil
	}
	read, readErr := plan.WholeNumber(&tree.Read, p.statement.Values, "READ")
	write, writeErr := plan.WholeNumber(&tree.Write, p.statement.Values, "WRITE")
	if cmp.Or(readErr, writeErr) != nil || min(read, write) < 1 {
		return schema.Throughput{}, badSchema(tree.Span(),
			"READ and WRITE are whole numbers of units a second, from 1 up")
	}
	return schema.Throughput{Read: int64(read), Write: int64(write)}, nil
}

// tableLike returns another table's attributes, keys, indexes, promises and throughput under a new name.
// Its options stay behind.
func (p *planner) tableLike(tree *grammar.NewTable) (*schema.Table, error) {
	model, err := p.describe(*tree.Like)
	if err != nil {
		return nil, err
	}
	copied := schema.Definition{
		Name: tree.Name.Text, Attributes: model.Attributes,
		Key: model.Key, Throughput: model.Throughput, NotNull: model.NotNull,
	}
	for _, ix := range model.Indexes {
		if model.LastingIndex(ix.Name) != nil {
			copied.Indexes = append(copied.Indexes, schema.Index{
				Name: ix.Name, Local: ix.Local,
				Key: ix.Key, Projection: ix.Projection, Throughput: ix.Throughput, KeysTogether: ix.KeysTogether,
			})
		}
	}
	table, err := schema.Build(copied)
	if err != nil || tree.Throughput == nil {
		return table, source.At(tree.Name.Span(), err)
	}
	throughput, err := p.throughput(tree.Throughput)
	if err != nil {
		return nil, err
	}
	return table.WithThroughput("", throughput)
}

// planExistingTable plans a CREATE TABLE IF NOT EXISTS whose name is taken.
func (p *planner) planExistingTable(have, wanted *schema.Table, name grammar.Name) (plan.Plan, error) {
	if err := have.CheckServesAs(wanted); err != nil {
		return nil, source.At(name.Span(), err)
	}
	nothing := &plan.Nothing{Reason: have.Owner(nil).String() + " already exists", Declared: wanted}
	for _, ix := range wanted.GlobalIndexes() {
		if have.LastingIndex(ix.Name) == nil {
			p.warnings = append(p.warnings,
				fmt.Sprintf("it has no %s; to add that: %s;", wanted.Owner(&ix), have.CreateIndexSQL(&ix)))
		}
	}
	return nothing, nil
}

// planExistingIndex plans a CREATE INDEX IF NOT EXISTS whose name is taken.
func (p *planner) planExistingIndex(
	table *schema.Table, have *schema.Index, tree *grammar.InlineIndex,
) (plan.Plan, error) {
	// A guess is never shown: the attribute is not in the index, so the names already differ.
	known, _ := guessTypes(slices.Concat(have.Key.Attributes, table.TypedAttributes()), &tree.Body.Key)
	wanted, err := p.index(table, tree, known, mayRetype)
	if err != nil {
		return nil, err
	}
	if err := table.CheckIndexServesAs(have, &wanted); err != nil {
		return nil, source.At(tree.Name.Span(), err)
	}
	nothing := &plan.Nothing{Reason: table.Owner(have).String() + " already exists"}
	if !wanted.KeysTogether {
		return nothing, nil
	}
	nothing.Declared, err = withPromise(table, schema.Promise{KeysTogether: have.Name}, tree.Body.Rely)
	return nothing, err
}
