package workload

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

func observe(r *Recorder, key string, args ...value.Value) {
	r.Observe([]byte(key), Observer{
		Now:    time.Now,
		Use:    func() Use { return Use{} },
		Values: func() []Values { return []Values{{Fields: FieldsOfArgs(expr.Args(args))}} },
	})
}

func newTestRecorder(w *Workload) *Recorder {
	r := w.Recorder("key", Shape{})
	r.Add(Run{}, func() Sample { return Sample{} })
	return r
}

func TestLateCallsAreAsLikelyToBeKeptAsEarlyOnes(t *testing.T) {
	const calls = 20 * maxObservations
	var w Workload
	r := newTestRecorder(&w)
	for n := range calls {
		observe(r, "", value.Bool(n >= calls/2))
	}
	traffic, partial := w.Traffic()
	use, late := traffic[0].Uses[0], 0
	for _, o := range use.Observations {
		if o.Of[0].Fields[0].Value.Bool() {
			late++
		}
	}
	if partial || use.Calls != calls || len(use.Observations) != maxObservations || late < 450 || late > 550 {
		t.Errorf("%d calls, %d kept, %d of them late; partial: %v", use.Calls, len(use.Observations), late, partial)
	}
}

func TestObservationsAreBoundedInMemory(t *testing.T) {
	var w Workload
	r, large := newTestRecorder(&w), value.String(strings.Repeat("x", maxFieldBytes))
	for use := range maxUses + 1 {
		for range 30 {
			observe(r, strconv.Itoa(use), large)
		}
	}
	traffic, partial := w.Traffic()
	bytes := 0
	for _, use := range traffic[0].Uses {
		bytes += len(use.Observations) * maxFieldBytes
	}
	if uses := len(traffic[0].Uses); !partial || uses > maxUses || bytes > 2*maxObservedBytes {
		t.Errorf("%d uses keep %d bytes; partial: %v", uses, bytes, partial)
	}
}
