// Package differential is a suite of tests that run the same statements on the embedded
// store and on a server of DynamoDB's protocol, and compare rows, error codes and units.
//
// The tests are skipped unless -endpoint names a server; scripts/dynalite starts one.
package differential
