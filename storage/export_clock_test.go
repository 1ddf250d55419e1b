package storage

import (
	"testing"
	"time"
)

// PassRealTime moves the real date ahead for the rest of a test, which must not be parallel.
func PassRealTime(t *testing.T, d time.Duration) {
	before := realTime
	realTime = func() time.Time { return before().Add(d) }
	t.Cleanup(func() { realTime = before })
}
