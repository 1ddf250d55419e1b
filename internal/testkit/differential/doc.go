// Package differential is a suite of tests that run the same statements on the embedded
// store and on a server of DynamoDB's protocol, and compare rows, error codes and units.
//
// The server is keyql's own, in process, unless -endpoint names another; scripts/dynalite starts one.
package differential
