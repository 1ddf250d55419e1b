package hazard

import (
	"math/bits"

	"github.com/keyql/keyql/internal/backend"
)

const (
	// resent are the faults after which an SDK sends the request again by itself.
	resent = backend.Throttle | backend.ServerError | backend.LostReply
	// retried are those, and the ones after which an application must.
	retried = resent | backend.Conflict | backend.Unprocessed
)

// An SDK's client has 500 tokens, and stops retrying without them. A retry takes some, and gives them back only if it
// succeeds. Any other success earns one.
const (
	retryCost  = 14
	retryQuota = 400
)

const (
	// firstStrikes is how many requests of a shape are all struck. Each retry costs the client a pause, so later
	// ones are struck ever more rarely.
	firstStrikes = 16
	// longestStreak leaves the third attempt to succeed, however the retries of clients that share an item mingle.
	longestStreak = 2
	// mostShortPages is how many pages of a shape are cut short, before only the first of each read is.
	mostShortPages = 256
)

// pacer keeps gentle faults so rare that no client that retries gives up, and no suite takes much longer.
type pacer struct {
	spent   int // of the retry quota, as if all requests were one client's
	streaks map[Target]streak
	refused map[Target]bool // reads of items on which a write has just failed
}

// streak counts the strikes on a target since a request of another shape named it.
type streak struct {
	shape   *Shape
	strikes int
}

// begin takes from a request the faults that would be too much.
func (p *pacer) begin(e *Encounter) {
	longest := 0
	for _, target := range e.Targets {
		if p.streaks[target].shape != e.shape {
			delete(p.streaks, target)
		}
		longest = max(longest, p.streaks[target].strikes)
		if p.refused[target] { // or a loop that reads and then writes with a condition would fail every time
			e.drawn &^= backend.StaleRead
			delete(p.refused, target)
		}
	}
	if e.Drew(retried) && (e.isRetry || longest >= longestStreak || !e.shape.isDue()) {
		e.drawn &^= retried
	}
	if e.Continues && e.shape.Struck >= mostShortPages {
		e.drawn &^= backend.ShortPage
	}
	if e.Drew(resent) && p.spent+retryCost > retryQuota {
		e.drawn &^= resent
		e.shape.Spared = true
	}
	if e.Drew(resent) {
		p.spent += retryCost
	}
}

func (s *Shape) isDue() bool {
	s.chances++
	return s.Struck < firstStrikes || bits.OnesCount(uint(s.chances)) == 1
}

func (p *pacer) end(e *Encounter, failed bool) {
	switch {
	case e.struck.Has(resent):
	case e.Drew(resent) || e.isResent && !failed:
		p.spent = max(0, p.spent-retryCost)
	case !failed:
		p.spent = max(0, p.spent-1)
	}

	if p.streaks == nil || len(p.streaks)+len(p.refused) >= maxTargets {
		p.streaks, p.refused = map[Target]streak{}, map[Target]bool{}
	}
	for _, target := range e.Targets {
		if e.struck.Has(retried) {
			p.streaks[target] = streak{e.shape, p.streaks[target].strikes + 1}
		}
		if failed && e.Writes {
			p.refused[target.asRead()] = true
		}
	}
}
