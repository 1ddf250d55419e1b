package background_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/background"
)

func TestAPanicReachesEachWaiterWithItsStack(t *testing.T) {
	job := background.Start("sorting", func() { panic("out of order") })
	for range 2 {
		func() {
			defer func() {
				report := fmt.Sprint(recover())
				if !strings.Contains(report, "panic while sorting: out of order") ||
					!strings.Contains(report, "background_test.go") {
					t.Errorf("got %s", report)
				}
			}()
			job.Wait()
		}()
	}
}

func TestAWaiterMayGiveUp(t *testing.T) {
	release := make(chan struct{})
	job := background.Start("waiting", func() { <-release })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := job.WaitOrStop(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(release)
	if err := job.WaitOrStop(t.Context()); err != nil {
		t.Error(err)
	}
}
