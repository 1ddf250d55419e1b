package patterns

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// Bounds on the items that the draws of one pattern hold.
const (
	maxItemsOfCall = 100_000
	maxItems       = 200_000 // past which no more calls are drawn
	fewestDraws    = 5
)

// redraws is enough to show how the times in items are spread.
const redraws = 250

// Selector returns the rows of a SELECT that has been planned, at no charge. It stops after so many.
type Selector func(ctx context.Context, p *plan.Select, statement *parser.Statement, env *calc.Env, most int) ([]value.Item, error)

// drawer turns a pattern's statements into data, by planning each call.
type drawer struct {
	Source
	definition Definition
	now        time.Time
	seed       uint64
	replans    bool // whether every call is planned anew

	pattern *workload.Pattern
	steps   map[stepKey]*workload.Step
	alike   map[callKey]int // where each call stands in its step
	items   int
	// What the statements have shown of themselves.
	random, timed bool
}

type stepKey struct {
	statement int
	shape     string // a LIKE may ask DynamoDB for one thing or another, by its value
}

type callKey struct {
	step  *workload.Step
	args  value.Value
	limit int
}

// draw makes so many calls of a pattern, at even times over a window that ends now.
func (s Source) draw(
	ctx context.Context,
	definition Definition,
	now time.Time,
	draws int,
	window time.Duration,
) (*workload.Pattern, error) {
	d := drawer{
		Source: s, definition: definition, now: now,
		// Each pattern has numbers of its own, so its figures do not rest on the others, or on what has been run.
		seed: s.Engine.Random.Seed()<<32 ^ uint64(crc32.ChecksumIEEE([]byte(definition.Name))),
	}
	err := d.drawAll(ctx, draws, window)
	if errors.Is(err, errMustReplan) { // from the start, so that the call which did not fit is among those drawn
		d.replans = true
		err = d.drawAll(ctx, draws, window)
	}
	if err != nil {
		return nil, forecast.Blame(d.pattern, err)
	}
	if d.timed {
		redrawn := map[time.Duration]*workload.Pattern{} // a search asks for the same few windows many times
		var mu sync.Mutex                                // and the pattern's tables may be searched at once
		d.pattern.Redraw = func(window time.Duration) (_ *workload.Pattern, err error) {
			mu.Lock()
			defer mu.Unlock()
			if redrawn[window] == nil {
				redrawn[window], err = s.draw(ctx, definition, now, min(draws, redraws), window)
			}
			return redrawn[window], err
		}
	}
	return d.pattern, nil
}

func (d *drawer) drawAll(ctx context.Context, draws int, window time.Duration) error {
	d.pattern = &workload.Pattern{Name: d.definition.Name, Statement: d.definition.text(), Rate: d.definition.Rate}
	d.steps, d.alike, d.items = map[stepKey]*workload.Step{}, map[callKey]int{}, 0
	statements := make([]*statement, len(d.definition.Statements))
	for i, text := range d.definition.Statements {
		var err error
		if statements[i], err = d.parse(ctx, i, text); err != nil {
			return err
		}
	}
	for n := range draws {
		at := d.now.Add(-time.Duration(float64(window) * float64(n) / float64(max(1, draws-1))))
		env := &calc.Env{Context: ctx, Clock: func() time.Time { return at }, Seeds: rand.NewPCG(d.seed, uint64(n))}
		for _, s := range statements {
			if err := cmp.Or(ctx.Err(), d.drawCall(ctx, s, env)); err != nil {
				return err
			}
		}
		d.pattern.Draws++
		d.random, d.timed = d.random || env.Drew(), d.timed || env.ReadClock()
		if varies := d.random || d.timed && window > 0; !varies || d.items > maxItems && n >= fewestDraws {
			break
		}
	}
	return nil
}

// add counts a call of an action. At the first, describe adds to the step what the text says of its values.
func (d *drawer) add(s *statement, action workload.Action, call workload.Call, describe func(*workload.Step)) {
	shape := action.Update.AppendShape([]byte(action.Verb))
	if find := action.Find; find != nil {
		shape = find.Where.AppendShape(shape)
		for _, ordering := range find.Order {
			shape = strconv.AppendBool(shape, ordering.Descending)
		}
	}
	key := stepKey{s.position, string(shape)}
	step := d.steps[key]
	if step == nil {
		action.Transactional = d.definition.Transaction
		step = &workload.Step{Action: action, Statement: s.position}
		describe(step)
		d.steps[key], d.pattern.Steps = step, append(d.pattern.Steps, step)
	}

	d.items += len(call.Items)
	if call.Items == nil && call.Keep == nil && call.Compute == nil {
		same := callKey{step, value.List(call.Args...), call.Limit}
		if at, known := d.alike[same]; known {
			step.Calls[at].Times++
			return
		}
		d.alike[same] = len(step.Calls)
	}
	call.Times = 1
	step.Calls = append(step.Calls, call)
}
