package hunt

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
)

// judgeTraffic keeps the findings of the plain run's traffic that are sure, and the lost updates whose write stores a
// mark that its read was given.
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

	// These are separate runs, since each mark may fail a test before it comes to its write.
	doubted, err := h.judgeLikely(ctx, doubted)
	if err != nil {
		return err
	}
	marked, err := h.runMarked(ctx, marksOf(doubted, func(f hazard.Finding) []string { return f.Possible }))
	for _, f := range doubted {
		if marked[f.Shape].IsSure {
			h.Findings = append(h.Findings, Finding{Finding: f, Faults: backend.FaultSettings{Shapes: f.Shape}})
		}
	}
	return err
}

// judgeLikely returns the findings that are still in doubt. One whose write does not come gets a run of its own,
// since a test may have stopped at another's mark, or at its check of an earlier read.
func (h *hunter) judgeLikely(ctx context.Context, findings []hazard.Finding) (doubted []hazard.Finding, err error) {
	likely := func(f hazard.Finding) []string { return f.Likely }
	all := marksOf(findings, likely)
	together, err := h.runMarked(ctx, all)
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		marked, own := together, marksOf([]hazard.Finding{f}, likely)
		own.Spared = f.EarlierReads
		_, wasWritten := together[f.Shape]
		if !wasWritten && (own.Spared > 0 || !slices.Equal(own.Attributes, all.Attributes)) {
			if marked, err = h.runMarked(ctx, own); err != nil {
				return nil, err
			}
		}
		if f.Likely != nil && marked[f.Shape].IsSure {
			h.Findings = append(h.Findings, Finding{Finding: f})
		} else {
			doubted = append(doubted, f)
		}
	}
	return doubted, nil
}

func marksOf(findings []hazard.Finding, attributesOf func(hazard.Finding) []string) hazard.Marks {
	var attributes []string
	for _, f := range findings {
		attributes = append(attributes, attributesOf(f)...)
	}
	slices.Sort(attributes)
	return hazard.Marks{Attributes: slices.Compact(attributes)}
}

// runMarked returns the evidence of lost updates by shape, from a run with marks. That run may well fail.
// If there is nothing to mark, it makes none.
func (h *hunter) runMarked(ctx context.Context, marks hazard.Marks) (map[string]hazard.Evidence, error) {
	evidence := map[string]hazard.Evidence{}
	if len(marks.Attributes) == 0 {
		return evidence, nil
	}
	outcome, err := h.run(ctx, Trial{
		Purpose: "confirming " + string(hazard.LostUpdate), Faults: backend.DefaultSimulation.Faults, Marks: marks,
	})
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
