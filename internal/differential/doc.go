// Package differential is a suite of tests that run the same statements on the embedded
// store and on DynamoDB Local, and compare rows, error codes and units.
//
// The tests are skipped unless -endpoint names a server; scripts/dynamodb-local starts one.
package differential
