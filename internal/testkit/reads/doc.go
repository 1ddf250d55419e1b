// Package reads holds the property tests of expressions, aggregates and pages.
// Each runs on the embedded store, and on the DynamoDB client against keyql's own server.
package reads
