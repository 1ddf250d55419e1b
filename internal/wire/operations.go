package wire

import (
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/items"
	"github.com/keyql/keyql/internal/wire/streams"
	"github.com/keyql/keyql/internal/wire/tables"
)

// operation is one of the API's, with its name apart from its service's.
type operation struct {
	name    string
	prepare api.Prepare
}

// call is the wrapper around every call, and the one place for faults, traffic and metering.
// A request that is refused while it is prepared meets none of them.
func (op operation) call(c *api.Call) (reply any, err error) {
	task, err := op.prepare(c)
	if err != nil {
		return nil, err
	}
	defer func() {
		c.Engine.Meter.Add(c.Usage)
		c.Invalid = err != nil && c.Explain(err).Name == api.ValidationException
		task.RecordTraffic(c)
	}()
	hazards, settings, scope := &c.Engine.Hazards, c.Engine.Simulation().Faults, task.Scope()
	hazards.FixTables(func() []string {
		names, _ := c.Engine.Tables(c.Context) // the embedded store always has the list
		return names
	})
	if scope.Actions == 0 || !hazards.Attends(&settings) {
		return task.Run(c, api.Allowance{Actions: scope.Actions})
	}
	request := task.Request(c)
	request.Whole = hazard.WholeOf(c.Body.Raw())
	c.Encounter = hazards.Begin(request, &settings, &c.Engine.Random)
	defer func() { hazards.End(c.Encounter, err != nil) }()
	return runWithFaults(c, task)
}

const (
	tablesTarget  = "DynamoDB_20120810."
	streamsTarget = "DynamoDBStreams_20120810."
)

// operations returns every operation by its X-Amz-Target.
func operations() map[string]operation {
	all := map[string]operation{}
	for name, prepare := range new(items.Service).Operations() {
		all[tablesTarget+name] = operation{name, prepare}
	}
	add := func(service string, named map[string]api.Operation) {
		for name, answer := range named {
			all[service+name] = operation{name, answer.Prepare}
		}
	}
	add(tablesTarget, tables.Operations())
	add(tablesTarget, unsupported())
	add(streamsTarget, streams.Operations())
	return all
}
