package dynamo

import "time"

// Hurry shortens the pauses between attempts.
func Hurry() { firstPause = 10 * time.Microsecond }

// OpenTimeout lets a test give up early on a silent server.
var OpenTimeout = &openTimeout

// MaxWrittenBytes lets a test fill the log of writes.
var MaxWrittenBytes = &maxWrittenBytes
