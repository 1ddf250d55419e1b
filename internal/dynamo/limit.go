package dynamo

import (
	"math"
	"regexp"
)

// DynamoDB has one exception for all limits on definitions and streams, so only its wording tells them apart.
var (
	// passingLimit is on how many changes may be under way, in a table or an account.
	passingLimit = regexp.MustCompile(
		`(?i)(created|updated|deleted) simultaneously|too many (\w+ )*operations|(simultaneous|concurrent) (\w+ )*operations`)
	// lastingLimit is a quota, or a ration for the day.
	lastingLimit = regexp.MustCompile(
		`(?i)secondary ?index(es)? |tables per |decreases are limited|update to payperrequest`)
)

// attemptsAtLimit is how often to send a request that met a LimitExceededException, and so had no effect.
func attemptsAtLimit(err error) int {
	switch message := refusalIn(err).message; {
	case passingLimit.MatchString(message):
		return math.MaxInt // the change ahead of it may be a backfill of hours
	case lastingLimit.MatchString(message):
		return 1
	}
	return refusedAttempts
}
