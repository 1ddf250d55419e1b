package hunt

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
)

// attempt is a run under a fault on some shapes.
type attempt struct {
	*Outcome
	faults backend.FaultSettings
	struck []hazard.Shape // those on which the fault had an effect
}

func on(fault backend.Faults, shapes []string) backend.FaultSettings {
	settings := backend.DefaultSimulation.Faults
	settings.Kinds, settings.Shapes, settings.Pace = fault, strings.Join(shapes, ","), backend.Gentle
	return settings
}

func (h *hunter) try(ctx context.Context, purpose string, faults backend.FaultSettings) (*attempt, error) {
	outcome, err := h.run(ctx, Trial{Purpose: purpose, Faults: faults})
	if err != nil {
		return nil, err
	}
	if outcome.Passed && faults.Kinds == backend.Unprocessed {
		h.noteNeglect(outcome, faults)
	}
	untouched := func(s hazard.Shape) bool { return s.Struck == 0 }
	return &attempt{outcome, faults, slices.DeleteFunc(slices.Clone(outcome.Shapes), untouched)}, nil
}

// noteNeglect keeps the batches whose rest a suite never sent again, though it ran to its end.
func (h *hunter) noteNeglect(passed *Outcome, faults backend.FaultSettings) {
	for _, f := range passed.Findings {
		known := func(other Finding) bool { return other.Code == f.Code && other.Shape == f.Shape }
		if f.Code == hazard.Unprocessed && !slices.ContainsFunc(h.Findings, known) {
			faults.Shapes = f.Shape
			h.Findings = append(h.Findings, Finding{Finding: f, Faults: faults})
		}
	}
}

func idsOf(shapes []hazard.Shape) (ids []string) {
	for _, s := range shapes {
		ids = append(ids, s.ID)
	}
	return ids
}

func without(ids, unwanted []string) []string {
	return slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(unwanted, id) })
}

// huntFor finds each of some shapes that has one kind of bug. One that is found is left out, to show the next.
func (h *hunter) huntFor(ctx context.Context, code hazard.Code, shapes []string) error {
	for len(shapes) > 0 {
		all, err := h.tryAll(ctx, "trying", code, shapes)
		if err != nil || all.Passed || !h.isWorthNarrowing(code, all) {
			return err
		}
		if pausing := all.pausing(code); pausing != nil {
			shapes = without(shapes, pausing)
			continue
		}
		cause, err := h.narrow(ctx, code, all)
		if err != nil {
			return err
		}
		causes, err := h.byTable(ctx, code, cause)
		if err != nil {
			return err
		}
		for _, each := range causes {
			if err := h.confirm(ctx, code, each); err != nil {
				return err
			}
		}
		if len(cause.struck) == 0 {
			return nil
		}
		shapes = without(shapes, idsOf(cause.struck))
	}
	return nil
}

// tryAll puts a fault on some shapes. That takes further runs only if the first few have used up the retries that a
// client allows. It returns the run that failed, or else the last.
func (h *hunter) tryAll(ctx context.Context, doing string, code hazard.Code, shapes []string) (*attempt, error) {
	for {
		a, err := h.try(ctx, doing+" "+string(code), on(code.Fault(), shapes))
		if err != nil || !a.Passed || len(a.struck) == 0 {
			return a, err
		}
		isDone := func(s hazard.Shape) bool { return !s.Spared || s.ID == a.struck[0].ID }
		if shapes = idsOf(slices.DeleteFunc(slices.Clone(a.Shapes), isDone)); shapes == nil {
			return a, nil
		}
	}
}

// pausing returns the shapes that a run which hung has shown to be retried, if not to do so is the bug.
// Their client may only be making ever longer pauses.
func (a *attempt) pausing(code hazard.Code) []string {
	if !a.Hung || code != hazard.Unprocessed && code != hazard.Conflict {
		return nil
	}
	return idsOf(slices.DeleteFunc(slices.Clone(a.struck), func(s hazard.Shape) bool { return s.Retried == 0 }))
}

// isWorthNarrowing says why, if a failure cannot lead to a finding.
func (h *hunter) isWorthNarrowing(code hazard.Code, failed *attempt) bool {
	isRetried := func(s hazard.Shape) bool { return s.Retried > 0 }
	switch {
	case len(failed.struck) == 0:
	case code == hazard.LostReply && !slices.ContainsFunc(failed.struck, isRetried):
		h.warn("the suite fails under %s, but its client does not retry as an SDK would; that is no finding", code)
		return false
	case failed.Hung && code.Fault().Has(backend.StaleRead|backend.StaleIndex):
		h.warn("the suite took too long under %s, maybe waiting for each write to show; that is no finding", code)
		return false
	}
	return true
}

// narrow halves the shapes for as long as one half makes the suite fail by itself.
func (h *hunter) narrow(ctx context.Context, code hazard.Code, failed *attempt) (*attempt, error) {
	for len(failed.struck) > 1 {
		ids := idsOf(failed.struck)
		// A suite that stops at its first failure was struck last by the cause.
		half, err := h.tryAll(ctx, "narrowing", code, ids[len(ids)/2:])
		if err == nil && half.Passed {
			half, err = h.tryAll(ctx, "narrowing", code, ids[:len(ids)/2])
		}
		if err != nil || half.Passed {
			return failed, err
		}
		failed = half
	}
	failed.faults = on(code.Fault(), idsOf(failed.struck))
	return failed, nil
}

// byTable returns a failure for each table that has the bug, where several share a shape. A few are enough, since a
// suite that makes a table for each test has the same bug in all.
func (h *hunter) byTable(ctx context.Context, code hazard.Code, failed *attempt) (each []*attempt, err error) {
	const most = 4
	if len(failed.struck) != 1 || len(h.plain.tablesOf(failed.struck[0].ID)) < 2 {
		return []*attempt{failed}, nil
	}
	id := failed.struck[0].ID
	for tables := slices.Clone(h.plain.tablesOf(id)); len(tables) > 0 && len(each) < most; {
		faults := failed.faults
		faults.Table, tables = tables[0], tables[1:]
		one, err := h.try(ctx, "narrowing "+string(code), faults)
		switch {
		case err != nil:
			return nil, err
		case one.Passed: // and so it has shown which names change from run to run
			again := one.tablesOf(id)
			tables = slices.DeleteFunc(tables, func(name string) bool { return !slices.Contains(again, name) })
		default:
			each = append(each, one)
		}
	}
	if each == nil {
		return []*attempt{failed}, nil
	}
	return each, nil
}

func (o *Outcome) tablesOf(id string) []string {
	if at := slices.IndexFunc(o.Shapes, func(s hazard.Shape) bool { return s.ID == id }); at >= 0 {
		return o.Shapes[at].Tables
	}
	return nil
}

// confirm reports a finding if the suite fails with the fault on one shape and passes without, again and again.
// The order is uneven, so that no suite that fails every so many runs fits it.
func (h *hunter) confirm(ctx context.Context, code hazard.Code, cause *attempt) error {
	purpose, doubt := "confirming "+string(code), doubtOf(code, cause)
	for _, withFault := range []bool{true, true, false, false, true} {
		switch {
		case !withFault:
			if _, err := h.runPlain(ctx, purpose); err != nil {
				return err
			}
		case doubt == "":
			again, err := h.try(ctx, purpose, cause.faults)
			if err != nil {
				return err
			}
			doubt = doubtOf(code, again)
		}
	}
	if doubt != "" {
		h.warn("the suite failed under %s, but %s; that is no finding", code, doubt)
		return nil
	}
	shape := &cause.struck[0]
	isWeaker := func(f Finding) bool { return f.Code == code && f.Shape == shape.ID && f.Failed == nil }
	h.Findings = slices.DeleteFunc(h.Findings, isWeaker)
	h.Findings = append(h.Findings, Finding{hazard.FindingOf(code, shape), cause.faults, cause.Outcome})
	return nil
}

// doubtOf returns why a run does not show a kind of bug in one shape, or "" if it does.
func doubtOf(code hazard.Code, a *attempt) string {
	switch {
	case a.Passed || len(a.struck) == 0:
		return "not each time, so it may be flaky"
	case len(a.struck) > 1:
		return "for no one request alone, so it may be flaky"
	case a.pausing(code) != nil:
		return "it may only be pausing before it retries " + a.struck[0].Statement
	case code == hazard.LostReply && a.struck[0].Retried == 0:
		return "its client does not retry " + a.struck[0].Statement
	case code == hazard.Unprocessed && a.struck[0].Retried >= a.struck[0].Struck:
		return "it does resend the rest of " + a.struck[0].Statement
	}
	return ""
}
