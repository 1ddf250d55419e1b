package tables

import "github.com/keyql/keyql/internal/wire/api"

// describeLimits gives the quotas of a new account. They are not enforced.
func describeLimits(*api.Call) (any, error) {
	const account, table = 80_000, 40_000
	return struct {
		AccountMaxReadCapacityUnits, AccountMaxWriteCapacityUnits int
		TableMaxReadCapacityUnits, TableMaxWriteCapacityUnits     int
	}{account, account, table, table}, nil
}

// describeEndpoints names this server, so that a client which discovers endpoints stays with it.
func describeEndpoints(c *api.Call) (any, error) {
	const day = 24 * 60
	type endpoint struct {
		Address              string
		CachePeriodInMinutes int
	}
	return struct{ Endpoints []endpoint }{[]endpoint{{c.Host, day}}}, nil
}

// describeKinesisStreamingDestination finds none, since enabling one is refused.
func describeKinesisStreamingDestination(c *api.Call) (any, error) {
	t := named(c.Body.TableName())
	_, err := t.find(c)
	return struct {
		TableName                     string
		KinesisDataStreamDestinations []api.Empty
	}{t.name, []api.Empty{}}, err
}
