package tables

import (
	"slices"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// Contributor insights are kept and reported. No metrics are sent anywhere.

const (
	allKeys       = "ACCESSED_AND_THROTTLED_KEYS"
	throttledKeys = "THROTTLED_KEYS"
)

type insights struct {
	TableName                 string
	IndexName                 string `json:",omitempty"`
	ContributorInsightsStatus string
	ContributorInsightsMode   string `json:",omitempty"`
}

// insightsOf describes those of a global index or, if index is empty, of the table.
func insightsOf(table *schema.Table, index string) insights {
	switch {
	case slices.Contains(table.Options.ThrottleInsights, index):
		return insights{table.Name, index, enabled, throttledKeys}
	case slices.Contains(table.Options.Insights, index):
		return insights{table.Name, index, enabled, allKeys}
	}
	return insights{table.Name, index, disabled, ""}
}

func checkWatchable(table *schema.Table, index string) (err error) {
	if index != "" {
		_, err = globalIndex(table, index)
	}
	return err
}

func describeContributorInsights(c *api.Call) (any, error) {
	index := c.Body.Name("IndexName")
	table, err := named(c.Body.TableName()).find(c)
	if err != nil {
		return nil, err
	}
	return insightsOf(table, index), checkWatchable(table, index)
}

func updateContributorInsights(c *api.Call) (any, error) {
	c.Body.Require("ContributorInsightsAction")
	index := c.Body.Name("IndexName")
	action := c.Body.Enum("ContributorInsightsAction", "ENABLE", "DISABLE")
	mode := c.Body.Enum("ContributorInsightsMode", allKeys, throttledKeys)
	var reply insights
	err := named(c.Body.TableName()).alter(c, func(table *schema.Table) error {
		options, status := table.Options.WithoutInsights(index), "ENABLING"
		switch {
		case action == "DISABLE":
			status = "DISABLING"
		case mode == throttledKeys:
			options.ThrottleInsights = append(options.ThrottleInsights, index)
		default:
			options.Insights = append(options.Insights, index)
		}
		table.Options = options
		reply = insightsOf(table, index)
		reply.ContributorInsightsStatus = status
		return checkWatchable(table, index)
	})
	return reply, err
}

// position orders insights by table and index, and is the token of a page.
func (in insights) position() string { return in.TableName + " " + in.IndexName }

type insightsReply struct {
	ContributorInsightsSummaries []insights
	NextToken                    string `json:",omitempty"`
}

func listContributorInsights(c *api.Call) (any, error) {
	limit, after := c.Body.IntIn("MaxResults", 0, maxPage), c.Body.Text("NextToken")
	tables, err := listedTables(c)
	all := []insights{}
	for _, table := range tables {
		all = append(all, insightsOf(table, ""))
		for _, ix := range table.GlobalIndexes() {
			all = append(all, insightsOf(table, ix.Name))
		}
	}
	all = slices.DeleteFunc(
		all,
		func(in insights) bool { return in.ContributorInsightsStatus == disabled || in.position() <= after },
	)
	if limit > 0 && len(all) > limit {
		return insightsReply{all[:limit], all[limit-1].position()}, err
	}
	return insightsReply{ContributorInsightsSummaries: all}, err
}

// listedTables returns the table that the request names, or else all of them.
func listedTables(c *api.Call) (tables []*schema.Table, err error) {
	if c.Body.Has("TableName") {
		table, err := named(c.Body.TableName()).find(c)
		if err != nil {
			return nil, err
		}
		return []*schema.Table{table}, nil
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	names, err := c.Engine.Tables(c.Context)
	for _, name := range names {
		switch table, err := c.Engine.Describe(c.Context, name); {
		case err == nil:
			tables = append(tables, table)
		case !fault.Is(err, fault.TableNotFound): // which has been dropped meanwhile
			return nil, err
		}
	}
	return tables, err
}
