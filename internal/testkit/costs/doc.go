// Package costs holds the benchmarks and the counting tests of work whose cost could grow too fast.
// No test here measures time. docs/performance.md has the benchmarks' figures.
package costs
