// Package tables answers the protocol's calls on tables and their settings.
// Every change is finished before its reply is sent, but for the backfill of a later index.
package tables

import (
	"slices"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// Operations returns the package's operations by name.
func Operations() map[string]api.Operation {
	return map[string]api.Operation{
		"CreateTable":   createTable,
		"DescribeTable": describeTable,
		"UpdateTable":   updateTable,
		"DeleteTable":   deleteTable,
		"ListTables":    listTables,

		"DescribeTimeToLive": describeTimeToLive,
		"UpdateTimeToLive":   updateTimeToLive,
		"ListTagsOfResource": listTagsOfResource,
		"TagResource":        tagResource,
		"UntagResource":      untagResource,

		"DescribeContinuousBackups":           describeContinuousBackups,
		"UpdateContinuousBackups":             updateContinuousBackups,
		"DescribeContributorInsights":         describeContributorInsights,
		"UpdateContributorInsights":           updateContributorInsights,
		"ListContributorInsights":             listContributorInsights,
		"GetResourcePolicy":                   getResourcePolicy,
		"PutResourcePolicy":                   putResourcePolicy,
		"DeleteResourcePolicy":                deleteResourcePolicy,
		"DescribeKinesisStreamingDestination": describeKinesisStreamingDestination,
		"DescribeLimits":                      describeLimits,
		"DescribeEndpoints":                   describeEndpoints,
	}
}

// The statuses of tables, indexes and settings.
const (
	active   = "ACTIVE"
	creating = "CREATING"
	updating = "UPDATING"
	deleting = "DELETING"
	enabled  = "ENABLED"
	disabled = "DISABLED"
)

// maxPage is the most names that a list has.
const maxPage = 100

// target is the table that a call is about.
type target struct {
	name    string
	missing *api.Error // as the call words that there is no such table
}

func named(table string) target {
	return target{table, api.Errorf(api.ResourceNotFound, "Requested resource not found: Table: %s not found", table)}
}

func (t target) explain(err error) error {
	if fault.Is(err, fault.TableNotFound) {
		return t.missing
	}
	return err
}

// find returns the table, unless something is wrong with the members read so far.
func (t target) find(c *api.Call) (*schema.Table, error) {
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	table, err := c.Describe(t.name)
	return table, t.explain(err)
}

// alter changes the table in one commit, unless something is wrong with the members read so far.
// The change is made to a copy, so one that fails midway leaves nothing behind.
func (t target) alter(c *api.Call, change func(*schema.Table) error) error {
	if err := c.Body.Err(); err != nil {
		return err
	}
	c.Table = t.name
	return t.explain(c.Engine.Simulator().Alter(c.Context, t.name, func(table *schema.Table) (*schema.Table, error) {
		draft := *table
		draft.Indexes = slices.Clone(table.Indexes)
		if err := change(&draft); err != nil {
			return nil, err
		}
		return draft.WithOptions(draft.Options)
	}))
}

func globalIndex(table *schema.Table, name string) (*schema.Index, error) {
	if ix := table.Index(name); ix != nil && !ix.Local {
		return ix, nil
	}
	return nil, api.Errorf(api.ResourceNotFound, "Requested resource not found: Index: %s not found for table: %s",
		name, table.Name)
}

// changeReply is the reply of a call that makes, changes or deletes a table.
type changeReply struct{ TableDescription *tableDescription }

func describeTable(c *api.Call) (any, error) {
	description, err := named(c.Body.TableName()).describe(c)
	return struct{ Table *tableDescription }{description}, err
}

func deleteTable(c *api.Call) (any, error) {
	t := named(c.Body.TableName())
	table, err := t.find(c)
	if err != nil {
		return nil, err
	}
	if table.Backfilling() != "" {
		return nil, api.Errorf(api.ResourceInUse,
			"Attempt to change a resource which is still in use: "+
				"Cannot delete table while indexes are being created, updated, or deleted.")
	}
	description, err := describe(c, table)
	if err != nil {
		return nil, t.explain(err)
	}
	description.setStatus(deleting)
	return changeReply{description}, t.explain(c.Engine.DropTable(c.Context, t.name))
}

type listReply struct {
	TableNames             []string
	LastEvaluatedTableName string `json:",omitempty"`
}

func listTables(c *api.Call) (any, error) {
	limit, after := c.Body.Limit("Limit", maxPage), c.Body.Name("ExclusiveStartTableName")
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	names, err := c.Engine.Tables(c.Context)
	// SQL allows names that no request could give back, as a table's or as a page's start.
	names = slices.DeleteFunc(names, func(name string) bool { return name <= after || !schema.Portable(name) })
	reply := listReply{TableNames: append([]string{}, names[:min(limit, len(names))]...)}
	if len(names) > limit {
		reply.LastEvaluatedTableName = names[limit-1]
	}
	return reply, err
}
