package dynamo

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// How long a description is trusted, since others may change the table.
const (
	steadyLife   = 30 * time.Second
	changingLife = time.Second
)

// known is what has been learnt of a table. Its definition also holds what DynamoDB
// does not keep: the declared attributes, and which indexes left items out.
type known struct {
	table       *schema.Table
	description *types.TableDescription // nil until the table has been described
	expires     time.Time
	large       bool // whether it proved too large to vet
}

func (c *client) recall(name string) known {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables[name]
}

// revise changes what is known of a table. It forgets a table that is left without a definition.
func (c *client) revise(name string, change func(*known)) known {
	c.mu.Lock()
	defer c.mu.Unlock()
	k := c.tables[name]
	before := k.table
	change(&k)
	if reflect.DeepEqual(k.table, before) {
		k.table = before // plans last as long as the pointer does
	}
	c.tables[name] = k
	if k.table == nil {
		delete(c.tables, name)
	}
	return k
}

func (c *client) Tables(ctx context.Context) ([]string, error) {
	var names []string
	for input := (dynamodb.ListTablesInput{}); ; {
		output, err := call(ctx, c, c.api.ListTables, &input, account{})
		if err != nil {
			return nil, err
		}
		names = append(names, output.TableNames...)
		input.ExclusiveStartTableName = output.LastEvaluatedTableName
		if input.ExclusiveStartTableName == nil {
			slices.Sort(names)
			return names, nil
		}
	}
}

func (c *client) Describe(ctx context.Context, name string) (*schema.Table, error) {
	if k := c.recall(name); time.Now().Before(k.expires) {
		return k.table, nil
	}
	k, err := c.refresh(ctx, name)
	return k.table, err
}

// refresh asks for a table's description, and suggests another name if there is no such table.
func (c *client) refresh(ctx context.Context, name string) (known, error) {
	k, err := c.fetch(ctx, name)
	if !errors.Is(err, diag.TableNotFound) {
		return k, err
	}
	c.revise(name, func(k *known) { k.table = nil })
	if errors.Is(err, errDeleting) {
		return k, err
	}
	others, _ := c.Tables(ctx) // the hint can do without
	return k, reworded(schema.TableNotFound(name, others), err)
}

// errDeleting marks a table that is too far gone to have a key, but whose name is still taken.
var errDeleting = errors.New("it is being deleted")

func (c *client) fetch(ctx context.Context, name string) (known, error) {
	if !schema.Portable(shortName(name)) {
		return known{}, schema.TableNotFound(name, nil)
	}
	output, err := call(ctx, c, c.api.DescribeTable, &dynamodb.DescribeTableInput{TableName: &name}, account{})
	if err != nil {
		return known{}, err
	}
	d := output.Table
	if d != nil && len(d.KeySchema) == 0 && d.TableStatus == deleting {
		return known{}, diag.New(diag.TableNotFound, "there is no table %s: %w", quote.Name(name), errDeleting)
	}
	if d == nil || len(d.KeySchema) == 0 {
		return known{}, diag.New(diag.Remote, "%s described table %s without its key", c.location, name).
			WithHint(addressHint)
	}
	d.TableName = &name // an ARN must stay one, as it may be of another account
	table := tableOf(d)
	life := steadyLife
	if len(changing(d)) > 0 {
		life = changingLife
	}
	return c.revise(name, func(k *known) {
		if k.isStill(d, table) {
			inherit(table, k.table)
		} else {
			k.large = false
		}
		k.table = table
		k.description = d
		k.expires = time.Now().Add(life)
	}), nil
}

// isStill reports whether a description is of the table known, and not of a new one with its name.
func (k *known) isStill(d *types.TableDescription, table *schema.Table) bool {
	return k.table != nil && k.table.Key.Equal(table.Key) &&
		(k.description == nil || aws.ToTime(k.description.CreationDateTime).Equal(aws.ToTime(d.CreationDateTime)))
}

// inherit carries over what a description does not tell.
func inherit(table, earlier *schema.Table) {
	options, was := &table.Options, earlier.Options
	options.TTL, options.Tags, options.PointInTimeRecovery = was.TTL, was.Tags, was.PointInTimeRecovery
	options.Resource = was.Resource
	table.PartialOptions = earlier.PartialOptions
	inheritPromises(table, earlier)
	if !earlier.Undeclared {
		declare(table, earlier.Attributes)
	}
	for i := range table.Indexes {
		ix := &table.Indexes[i]
		if was := earlier.Index(ix.Name); was != nil && was.SameEntries(ix) {
			state := earlier.StateOf(was)
			state.Status = table.StateOf(ix).Status
			table.SetStateOf(ix.Name, state)
		}
	}
}

// declare gives a described table its attributes. Where one is a key, the key's type wins.
func declare(table *schema.Table, attributes []schema.Attribute) {
	table.Attributes = slices.Clone(attributes)
	table.Undeclared = false
	keys := table.KeyAttributes()
	for i, a := range table.Attributes {
		if kind := schema.KindOf(keys, a.Name); kind != value.KindMissing {
			table.Attributes[i].Kind = kind
		}
	}
}

func (c *client) Declare(definition *schema.Table) {
	c.revise(definition.Name, func(k *known) {
		if k.table == nil || !k.table.Key.Equal(definition.Key) {
			return
		}
		declared := *k.table
		if declared.Undeclared && !definition.Undeclared {
			declare(&declared, definition.Attributes)
		}
		declarePromises(&declared, definition)
		k.table = &declared
	})
}

func (c *client) Expire(table string) {
	c.revise(table, func(k *known) { k.expires = time.Time{} })
}

// Sizes gives the service's own figures, which on AWS may be six hours old.
func (c *client) Sizes(ctx context.Context, name string) (map[string]backend.Size, error) {
	k, err := c.refresh(ctx, name)
	if err != nil {
		return nil, err
	}
	size := func(items, bytes *int64) backend.Size {
		return backend.Size{Items: aws.ToInt64(items), Bytes: aws.ToInt64(bytes)}
	}
	d := k.description
	sizes := map[string]backend.Size{"": size(d.ItemCount, d.TableSizeBytes)}
	for _, ix := range d.LocalSecondaryIndexes {
		sizes[aws.ToString(ix.IndexName)] = size(ix.ItemCount, ix.IndexSizeBytes)
	}
	for _, ix := range d.GlobalSecondaryIndexes {
		sizes[aws.ToString(ix.IndexName)] = size(ix.ItemCount, ix.IndexSizeBytes)
	}
	return sizes, nil
}

// shortName returns the name within a table's ARN, and anything else as it is.
func shortName(table string) string {
	parsed, err := arn.Parse(table)
	name, isTable := strings.CutPrefix(parsed.Resource, "table/")
	if err != nil || parsed.Service != "dynamodb" || !isTable {
		return table
	}
	return name
}

// entryFor returns a table's part of a batch's answer, where a server may put the name for the ARN that it
// was asked about.
func entryFor[Entry, Request any](answer map[string]Entry, table string, asked map[string]Request) Entry {
	entry, found := answer[table]
	if _, taken := asked[shortName(table)]; found || taken {
		return entry
	}
	return answer[shortName(table)]
}
