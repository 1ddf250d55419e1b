package hunt

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
)

// failure is a run that failed under a fault on some shapes.
type failure struct {
	*Outcome
	faults backend.FaultSettings
	struck []hazard.Shape // those on which the fault had an effect
}

// try runs the suite with a fault on some shapes, and on one table or on all. It returns nil if the suite passes.
func (h *hunter) try(ctx context.Context, purpose string, faults backend.FaultSettings) (*failure, error) {
	outcome, err := h.run(ctx, purpose, faults)
	if err != nil {
		return nil, err
	}
	if outcome.Passed {
		h.noteNeglect(outcome, faults)
		return nil, nil
	}
	spared := func(s hazard.Shape) bool { return s.Struck == 0 }
	return &failure{outcome, faults, slices.DeleteFunc(slices.Clone(outcome.Shapes), spared)}, nil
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

func on(fault backend.Faults, shapes []string) backend.FaultSettings {
	settings := backend.DefaultSimulation.Faults
	settings.Kinds, settings.Shapes, settings.Pace = fault, strings.Join(shapes, ","), backend.Gentle
	return settings
}

func idsOf(shapes []hazard.Shape) (ids []string) {
	for _, s := range shapes {
		ids = append(ids, s.ID)
	}
	return ids
}

// huntFor finds each of some shapes that has one kind of bug. One that is found is spared, to show the next.
func (h *hunter) huntFor(ctx context.Context, code hazard.Code, shapes []string) error {
	for len(shapes) > 0 {
		failed, err := h.try(ctx, "trying "+string(code), on(code.Fault(), shapes))
		if failed == nil {
			return err
		}
		if failed, err = h.narrow(ctx, code, failed); err != nil {
			return err
		}
		if confirmed, err := h.confirm(ctx, code, failed); err != nil {
			return err
		} else if confirmed {
			h.report(code, failed)
		}
		if len(failed.struck) == 0 {
			return nil
		}
		shapes = slices.DeleteFunc(shapes, func(id string) bool { return id == failed.struck[0].ID })
	}
	return nil
}

// narrow halves the shapes for as long as one half makes the suite fail by itself.
func (h *hunter) narrow(ctx context.Context, code hazard.Code, failed *failure) (*failure, error) {
	purpose := "narrowing " + string(code)
	for len(failed.struck) > 1 {
		ids := idsOf(failed.struck)
		// A suite that stops at its first failure was struck last by the cause.
		half, err := h.try(ctx, purpose, on(code.Fault(), ids[len(ids)/2:]))
		if half == nil && err == nil {
			half, err = h.try(ctx, purpose, on(code.Fault(), ids[:len(ids)/2]))
		}
		if half == nil {
			failed.faults = on(code.Fault(), ids)
			return failed, err
		}
		failed = half
	}
	if len(failed.struck) == 0 {
		return failed, nil
	}

	failed.faults = on(code.Fault(), idsOf(failed.struck))
	if tables := failed.struck[0].Tables; len(tables) > 1 {
		for _, table := range tables {
			faults := failed.faults
			faults.Table = table
			one, err := h.try(ctx, purpose, faults)
			if err != nil || one != nil && len(one.struck) > 0 {
				return one, err
			}
		}
	}
	return failed, nil
}

// confirm reports whether the suite fails with the fault and passes without, again and again.
// The order is uneven, so that no suite that fails every so many runs fits it.
func (h *hunter) confirm(ctx context.Context, code hazard.Code, failed *failure) (bool, error) {
	purpose, repeats := "confirming "+string(code), len(failed.struck) > 0
	for _, withFault := range []bool{true, true, false, false, true} {
		var err error
		switch {
		case !withFault:
			_, err = h.runPlain(ctx, purpose)
		case repeats:
			var again *failure
			again, err = h.try(ctx, purpose, failed.faults)
			repeats = again != nil && len(again.struck) > 0
		}
		if err != nil {
			return false, err
		}
	}
	if !repeats {
		h.warn("the suite failed under %s, but not each time, so it may be flaky; that is no finding", code)
	}
	return repeats, nil
}

func (h *hunter) report(code hazard.Code, failed *failure) {
	shape := &failed.struck[0]
	if code == hazard.LostReply && shape.Retried == 0 {
		h.warn(
			"the suite fails when the reply to this is lost, but its client does not retry, so that is no finding: %s",
			shape.Statement,
		)
		return
	}
	h.Findings = slices.DeleteFunc(h.Findings, func(f Finding) bool { return f.Code == code && f.Shape == shape.ID })
	h.Findings = append(h.Findings, Finding{hazard.FindingOf(code, shape), failed.faults, failed.Outcome})
}
