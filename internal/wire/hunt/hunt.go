// Package hunt runs a test suite under each thing that DynamoDB may do, and narrows a failure to one shape of request.
package hunt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
)

// Trial is one run of the suite, on fresh tables.
type Trial struct {
	Number   int
	Purpose  string // for people
	Faults   backend.FaultSettings
	Marks    hazard.Marks
	Patience time.Duration // after which it is stopped, or 0 for never; see Extension
}

// Outcome is what came of a Trial.
type Outcome struct {
	Passed, Hung bool
	Took         time.Duration
	Output       string // the end of it
	Shapes       []hazard.Shape
	Complete     bool             // whether those are all
	Findings     []hazard.Finding // that its traffic shows
}

// Suite makes a trial. An error ends the hunt.
type Suite func(context.Context, Trial) (*Outcome, error)

// Finding is a bug, with the run that showed it.
type Finding struct {
	hazard.Finding
	Faults backend.FaultSettings // under which it shows
	Failed *Outcome              // nil if the suite passed, and only its traffic shows the bug
}

// Result is what a hunt found.
type Result struct {
	Findings []Finding
	Warnings []string
	Runs     int
	// Broken is a run that failed with no fault, which ended the hunt. If it was not the first, the suite is flaky.
	Broken *Outcome
}

// errBroken ends a hunt whose Result says why.
var errBroken = errors.New("the suite fails by itself")

type hunter struct {
	Result
	suite    Suite
	plain    *Outcome // the first
	patience time.Duration
}

// Run hunts for some kinds of bug.
func Run(ctx context.Context, suite Suite, codes []hazard.Code) (*Result, error) {
	h := &hunter{suite: suite}
	err := h.hunt(ctx, codes)
	if errors.Is(err, errBroken) {
		// What a flaky suite's failures seemed to show cannot be trusted.
		h.Findings, err = slices.DeleteFunc(h.Findings, func(f Finding) bool { return f.Failed != nil }), nil
	}
	return &h.Result, err
}

func (h *hunter) hunt(ctx context.Context, codes []hazard.Code) error {
	plain, err := h.runPlain(ctx, "on a plain server")
	if err != nil {
		return err
	}
	const slowdown, startUp = 4, 5 * time.Second
	h.plain, h.patience = plain, slowdown*plain.Took+startUp
	switch {
	case len(plain.Shapes) == 0:
		h.warn("the suite sent keyql no request on items; its client must take its endpoint from AWS_ENDPOINT_URL")
	case !plain.Complete:
		h.warn("the suite has too many shapes of request, so only the first %d were tried", len(plain.Shapes))
	}

	if err := h.judgeTraffic(ctx, codes); err != nil {
		return err
	}

	for _, code := range codes {
		var exposed []string
		for _, s := range plain.Shapes {
			if s.Exposed.Has(code.Fault()) {
				exposed = append(exposed, s.ID)
			}
		}
		if err := h.huntFor(ctx, code, exposed); err != nil {
			return err
		}
	}
	return nil
}

func (h *hunter) warn(format string, args ...any) {
	h.Warnings = append(h.Warnings, fmt.Sprintf(format, args...))
}

func (h *hunter) run(ctx context.Context, trial Trial) (*Outcome, error) {
	h.Runs++
	trial.Number, trial.Patience = h.Runs, h.patience
	return h.suite(ctx, trial)
}

func (h *hunter) runPlain(ctx context.Context, purpose string) (*Outcome, error) {
	outcome, err := h.run(ctx, Trial{Purpose: purpose, Faults: backend.DefaultSimulation.Faults})
	if err == nil && !outcome.Passed {
		h.Broken, err = outcome, errBroken
	}
	return outcome, err
}

// Extension returns the time that a trial gains for its clients' pauses and further requests, once so many requests
// have been struck. It is bounded, since a client may be retrying for ever.
func (t Trial) Extension(struck int) time.Duration {
	const mostTimes = 8
	each := 2 * time.Second
	switch t.Faults.Kinds {
	case backend.Unordered:
		each = 0
	case backend.ShortPage:
		each = 20 * time.Millisecond
	}
	return min(time.Duration(struck)*each, mostTimes*t.Patience)
}
