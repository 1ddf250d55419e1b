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
		request.Refuse(api.Validation("keyql does not support a stream as ResourceArn: " +
			"it keeps tags and policies only for tables"))
	default:
		request.Refuse(api.Validation("Invalid TableArn: Invalid ResourceArn provided as input %s", arn))
	}
	return target{}
}

// readTagged returns the table of a call on tags, which is denied to any account but the table's own.
func readTagged(c *api.Call) target {
	t, arn := readResource(c.Body), c.Body.Text("ResourceArn")
	if api.AccountOf(arn) != api.Account {
		c.Body.Refuse(api.Errorf(api.AccessDenied,
			"User is not authorized to perform: dynamodb:%s on resource: %s because keyql's account is %s",
			c.Operation, arn, api.Account))
	}
	return t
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
	t, tags := readTagged(c), readTags(c.Body)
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
	t, keys := readTagged(c), c.Body.Texts("TagKeys")
	if len(keys) == 0 {
		c.Body.Refuse(api.Validation("Atleast one Tag Key needs to be provided as Input."))
	}
	return api.Empty{}, t.alter(c, func(table *schema.Table) error {
		table.Options.Tags = slices.DeleteFunc(
			slices.Clone(table.Options.Tags),
			func(tag schema.Tag) bool { return slices.Contains(keys, tag.Key) },
		)
		return nil
	})
}

func listTagsOfResource(c *api.Call) (any, error) {
	table, err := readTagged(c).find(c)
	if err != nil {
		return nil, err
	}
	return struct{ Tags []schema.Tag }{append([]schema.Tag{}, table.Options.Tags...)}, nil
}
