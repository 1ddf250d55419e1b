package engine

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
)

// ScanUnordered passes on each page of a scan of a table, for a reader whose result is the same in any order.
// The engine must be embedded.
func (e *Engine) ScanUnordered(
	ctx context.Context, scan *backend.Read, usage *capacity.Usage, visit func(*backend.Page) error,
) error {
	return e.simulator.ScanUnordered(ctx, scan, usage, visit)
}

// remoteSegments is how many parts of a remote table are scanned at once, where the order does not matter.
const remoteSegments = 4

// ScanInSegments passes on each page of a scan, on the caller's goroutine.
func (e *Engine) ScanInSegments(
	ctx context.Context, scan backend.Read, usage *capacity.Usage, visit func(*backend.Page) error,
) error {
	open := e.segmentsOf(scan)
	pages := make([]backend.Page, len(open))
	for len(open) > 0 {
		err := backend.Together(len(open), usage, func(i int, usage *capacity.Usage) error {
			return e.Read(ctx, &open[i], &pages[i], usage)
		})
		if err != nil {
			return err
		}
		var unfinished []backend.Read
		for i := range open {
			if open[i].Advance(&pages[i]) {
				unfinished = append(unfinished, open[i])
			}
			if err := visit(&pages[i]); err != nil {
				return err
			}
		}
		open = unfinished
	}
	return nil
}

func (e *Engine) segmentsOf(scan backend.Read) []backend.Read {
	if e.remote == nil {
		return []backend.Read{scan}
	}
	segments := slices.Repeat([]backend.Read{scan}, remoteSegments)
	for i := range segments {
		segments[i].Segment = backend.Segment{Number: i, Total: remoteSegments}
	}
	return segments
}
