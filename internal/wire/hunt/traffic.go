package hunt

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
)

// judgeTraffic keeps the findings of the plain run's traffic that are sure. Of the other lost updates, a likely one
// stands unless its write ignores a mark in the read, and a possible one only if its write stores the mark.
func (h *hunter) judgeTraffic(ctx context.Context, codes []hazard.Code) error {
	var doubted []hazard.Finding
	for _, f := range h.plain.Findings {
		switch {
		case !slices.Contains(codes, f.Code):
		case f.IsSure:
			h.Findings = append(h.Findings, Finding{Finding: f})
		default:
			doubted = append(doubted, f)
		}
	}

	// These are two runs, since each mark may fail a test before it comes to its write.
	marked, err := h.runMarked(ctx, doubted, func(f hazard.Finding) []string { return f.Likely })
	if err != nil {
		return err
	}
	var possible []hazard.Finding
	for _, f := range doubted {
		if again, wasWritten := marked[f.Shape]; f.Likely != nil && (!wasWritten || again.IsSure) {
			h.Findings = append(h.Findings, Finding{Finding: f})
		} else {
			possible = append(possible, f)
		}
	}

	marked, err = h.runMarked(ctx, possible, func(f hazard.Finding) []string { return f.Possible })
	for _, f := range possible {
		if marked[f.Shape].IsSure {
			h.Findings = append(h.Findings, Finding{Finding: f, Faults: backend.FaultSettings{Shapes: f.Shape}})
		}
	}
	return err
}

// runMarked returns the evidence of lost updates by shape, from a run whose reads alter some attributes of each
// finding. That run may well fail. If there are no such attributes, it makes none.
func (h *hunter) runMarked(
	ctx context.Context, findings []hazard.Finding, attributesOf func(hazard.Finding) []string,
) (map[string]hazard.Evidence, error) {
	trial := Trial{Purpose: "confirming " + string(hazard.LostUpdate), Faults: backend.DefaultSimulation.Faults}
	for _, f := range findings {
		trial.Marked = append(trial.Marked, attributesOf(f)...)
	}
	evidence := map[string]hazard.Evidence{}
	if trial.Marked == nil {
		return evidence, nil
	}
	slices.Sort(trial.Marked)
	trial.Marked = slices.Compact(trial.Marked)
	outcome, err := h.run(ctx, trial)
	if err != nil {
		return nil, err
	}
	for _, f := range outcome.Findings {
		if f.Code == hazard.LostUpdate {
			evidence[f.Shape] = f.Evidence
		}
	}
	return evidence, nil
}
