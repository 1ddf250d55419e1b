package tables

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

type ttlDescription struct {
	TimeToLiveStatus string
	AttributeName    string `json:",omitempty"`
}

type ttlSpecification struct {
	Enabled       bool
	AttributeName string
}

func describeTimeToLive(c *api.Call) (any, error) {
	table, err := named(c.Body.TableName()).find(c)
	if err != nil {
		return nil, err
	}
	description := ttlDescription{TimeToLiveStatus: disabled}
	if table.Options.TTL != "" {
		description = ttlDescription{enabled, table.Options.TTL}
	}
	return struct{ TimeToLiveDescription ttlDescription }{description}, nil
}

func readTTL(request api.Object) ttlSpecification {
	const member = "TimeToLiveSpecification"
	request.Require(member)
	if !request.Has(member) {
		return ttlSpecification{}
	}
	o := request.Object(member)
	o.Require("Enabled")
	return ttlSpecification{o.Bool("Enabled"), readAttributeName(o)}
}

func updateTimeToLive(c *api.Call) (any, error) {
	t, asked := named(c.Body.TableName()), readTTL(c.Body)
	err := t.alter(c, func(table *schema.Table) error {
		switch current := table.Options.TTL; {
		case current != "" && current != asked.AttributeName:
			return api.Validation("TimeToLive is active on a different AttributeName: current AttributeName is %s",
				current)
		case asked.Enabled && current != "":
			return api.Validation("TimeToLive is already enabled")
		case asked.Enabled:
			table.Options.TTL = asked.AttributeName
		case current == "":
			return api.Validation("TimeToLive is already disabled")
		default:
			table.Options.TTL = ""
		}
		return nil
	})
	return struct{ TimeToLiveSpecification ttlSpecification }{asked}, err
}
