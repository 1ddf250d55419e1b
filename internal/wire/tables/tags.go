package tables

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// readResource returns the table that ResourceArn names.
func readResource(request api.Object) target {
	const member, longest = "ResourceArn", 1283
	request.Require(member)
	request.Length(member, 1, longest)
	arn := request.Text(member)
	switch table, suffix, ok := api.SplitARN(arn); {
	case ok && suffix == "":
		return named(table)
	case strings.HasPrefix(suffix, "/stream/"):
		request.Refuse(api.Validation("keyql does not support a stream as ResourceArn: it keeps tags and policies only for tables"))
	default:
		request.Refuse(api.Validation("Invalid TableArn: Invalid ResourceArn provided as input %s", arn))
	}
	return target{}
}

// readTags returns the tags sorted by key.
func readTags(request api.Object) []schema.Tag {
	var tags []schema.Tag
	for _, o := range request.Objects("Tags") {
		o.Require("Key", "Value")
		tags = append(tags, schema.Tag{Key: o.Text("Key"), Value: o.Text("Value")})
	}
	distinct := schema.WithTags(nil, tags...)
	if len(distinct) < len(tags) {
		request.Refuse(api.InvalidParameter("Duplicate Tag Keys provided as input"))
	}
	request.Refuse(schema.CheckTags(distinct))
	return distinct
}

func tagResource(c *api.Call) (any, error) {
	c.Body.Require("Tags")
	t, tags := readResource(c.Body), readTags(c.Body)
	if len(tags) == 0 {
		c.Body.Refuse(api.Validation("Atleast one Tag needs to be provided as Input."))
	}
	return api.Empty{}, t.alter(c, func(table *schema.Table) error {
		table.Options.Tags = schema.WithTags(table.Options.Tags, tags...)
		return nil
	})
}

func untagResource(c *api.Call) (any, error) {
	c.Body.Require("TagKeys")
	t, keys := readResource(c.Body), c.Body.Texts("TagKeys")
	if len(keys) == 0 {
		c.Body.Refuse(api.Validation("Atleast one Tag Key needs to be provided as Input."))
	}
	return api.Empty{}, t.alter(c, func(table *schema.Table) error {
		table.Options.Tags = slices.DeleteFunc(slices.Clone(table.Options.Tags), func(tag schema.Tag) bool { return slices.Contains(keys, tag.Key) })
		return nil
	})
}

func listTagsOfResource(c *api.Call) (any, error) {
	t := readResource(c.Body)
	// The service does not tell a table that is missing from one that the caller may not see.
	t.missing = api.Errorf(api.AccessDenied, "User is not authorized to perform: dynamodb:ListTagsOfResource on resource: %s", c.Body.Text("ResourceArn"))
	table, err := t.find(c)
	if err != nil {
		return nil, err
	}
	return struct{ Tags []schema.Tag }{append([]schema.Tag{}, table.Options.Tags...)}, nil
}
