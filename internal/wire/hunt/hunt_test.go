package hunt_test

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/wire/hunt"
)

// model stands for a suite whose every shape of request could meet one fault.
type model struct {
	shapes  int
	exposed backend.Faults
	// fails is told the numbers of the run, and of the shapes that are struck in it.
	fails   func(run int, struck []int) bool
	hangs   bool // rather than fails
	resends bool

	trials []hunt.Trial
}

func idOf(shape int) string { return fmt.Sprintf("shape%04d", shape) }

func (m *model) run(_ context.Context, trial hunt.Trial) (*hunt.Outcome, error) {
	m.trials = append(m.trials, trial)
	outcome := &hunt.Outcome{Complete: true, Took: time.Second}
	var struck []int
	for i := range m.shapes {
		s := hazard.Shape{ID: idOf(i), Exposed: m.exposed}
		if trial.Faults.Kinds.Has(m.exposed) && strings.Contains(trial.Faults.Shapes, s.ID) {
			s.Struck, struck = 1, append(struck, i)
		}
		if m.resends {
			s.Retried = s.Struck
		}
		outcome.Shapes = append(outcome.Shapes, s)
	}
	outcome.Passed = !m.fails(trial.Number, struck)
	outcome.Hung = m.hangs && !outcome.Passed
	return outcome, nil
}

func (m *model) hunt(t *testing.T) (result *hunt.Result, found []string) {
	t.Helper()
	result, err := hunt.Run(t.Context(), m.run, hazard.Codes)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		found = append(found, f.Shape)
	}
	slices.Sort(found)
	return result, found
}

func failsOn(buggy ...int) func(int, []int) bool {
	return func(_ int, struck []int) bool {
		return slices.ContainsFunc(buggy, func(shape int) bool { return slices.Contains(struck, shape) })
	}
}

func TestRunsGrowWithTheLogarithmOfTheShapes(t *testing.T) {
	for _, shapes := range []int{3, 30, 1000} {
		for _, buggy := range [][]int{{0}, {shapes - 1}, {0, shapes / 2, shapes - 1}} {
			m := &model{shapes: shapes, exposed: backend.ShortPage, fails: failsOn(buggy...)}
			result, found := m.hunt(t)
			var want []string
			for _, shape := range buggy {
				want = append(want, idOf(shape))
			}
			const plainAndLast, tryAndConfirm = 2, 6
			most := plainAndLast + len(buggy)*(tryAndConfirm+2*bits.Len(uint(shapes)))
			if !slices.Equal(found, want) || result.Runs > most {
				t.Errorf("of %d shapes, found %v in %d runs; want %v in %d", shapes, found, result.Runs, want, most)
			}
		}
	}
}

func TestOnlyFaultsThatTheTrafficCouldMeetAreTried(t *testing.T) {
	m := &model{shapes: 5, exposed: backend.Conflict | backend.Unordered, fails: failsOn()}
	m.hunt(t)
	var tried []backend.Faults
	for _, trial := range m.trials {
		tried = append(tried, trial.Faults.Kinds)
	}
	if !slices.Equal(tried, []backend.Faults{0, backend.Unordered, backend.Conflict}) {
		t.Errorf("tried %v", tried)
	}
}

func TestASuiteThatFailsEverySoManyRunsIsNeverBuggy(t *testing.T) {
	for period := 2; period <= 9; period++ {
		for _, shapes := range []int{1, 2, 9} {
			m := &model{shapes: shapes, exposed: backend.AllFaults, resends: true}
			m.fails = func(run int, _ []int) bool { return run%period == 0 }
			if result, found := m.hunt(t); found != nil || result.Broken == nil && result.Warnings == nil {
				t.Errorf("period %d, %d shapes: found %v, and said %q", period, shapes, found, result.Warnings)
			}
		}
	}
}

// Chance can mimic any series of runs, so a few suites in a hundred are the most that may be misjudged.
func TestASuiteThatFailsByChanceIsCalledFlaky(t *testing.T) {
	const suites = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, rate := range []float64{0.1, 0.3, 0.5, 0.7} {
		misjudged := 0
		for range suites {
			failed := false
			m := &model{shapes: 4, exposed: backend.ShortPage | backend.StaleRead | backend.Conflict}
			m.fails = func(run int, _ []int) bool {
				fails := run > 1 && random.Float64() < rate
				failed = failed || fails
				return fails
			}
			result, found := m.hunt(t)
			if found != nil {
				misjudged++
			} else if failed && result.Broken == nil && !strings.Contains(strings.Join(result.Warnings, ""), "flaky") {
				t.Fatalf("a flaky suite got the warnings %q", result.Warnings)
			}
		}
		if t.Logf("failing at a rate of %v, %d in %d got a finding", rate, misjudged, suites); misjudged > suites/100 {
			t.Fail()
		}
	}
}

func TestFailuresThatShowNoSuchBugAreOnlyWarnings(t *testing.T) {
	both := func(_ int, struck []int) bool { return len(struck) == 2 }
	for warning, m := range map[string]*model{
		"for no one request alone": {shapes: 2, exposed: backend.ShortPage, fails: both},
		"does not retry":           {shapes: 9, exposed: backend.LostReply, fails: failsOn(3)},
		"does resend the rest":     {shapes: 1, exposed: backend.Unprocessed, fails: failsOn(0), resends: true},
		"took too long":            {shapes: 9, exposed: backend.StaleIndex, fails: failsOn(3), hangs: true},
		"sent keyql no request":    {fails: failsOn()},
	} {
		result, found := m.hunt(t)
		if found != nil || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], warning) {
			t.Errorf("found %v, and warned %q; want only %q", found, result.Warnings, warning)
		}
	}
}

func TestAClientThatIsStoppedWhileItBacksOffHasNoBug(t *testing.T) {
	for _, fault := range []backend.Faults{backend.Unprocessed, backend.Conflict} {
		m := &model{shapes: 3, exposed: fault, fails: failsOn(1), hangs: true, resends: true}
		if result, found := m.hunt(t); found != nil || result.Runs != 2 {
			t.Errorf("under %s, found %v in %d runs", fault, found, result.Runs)
		}
		m.resends = false
		if _, found := m.hunt(t); !slices.Equal(found, []string{idOf(1)}) {
			t.Errorf("under %s, found %v in a client that hangs without a retry", fault, found)
		}
	}
}

func TestPatienceRestsOnThePlainRunAndIsBounded(t *testing.T) {
	m := &model{shapes: 1, exposed: backend.Conflict, fails: failsOn()}
	m.hunt(t)
	plain, later := m.trials[0], m.trials[1]
	if plain.Patience != 0 || later.Patience != 9*time.Second {
		t.Errorf("a suite of one second has %v at first, and then %v", plain.Patience, later.Patience)
	}
	if few, endless := later.Extension(3), later.Extension(1e6); few != 6*time.Second || endless != 72*time.Second {
		t.Errorf("3 strikes add %v, and a million %v", few, endless)
	}
}
