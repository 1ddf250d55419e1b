package search

import "testing"

// StopAfter cuts every search of a test short at so many partial designs.
func StopAfter(t *testing.T, nodes int) {
	was := maxNodes
	maxNodes = nodes
	t.Cleanup(func() { maxNodes = was })
}
