//go:build unix

package lineedit

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// suspend stops the job, as Ctrl-Z does outside raw mode. Where no shell could resume it, as under
// ssh -t, the system ignores the signal. readline would then wait for ever to be resumed.
func (e *Editor) suspend() error {
	const timeToStop = 200 * time.Millisecond
	if err := e.leaveRawMode(); err != nil {
		return err
	}
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	select {
	case <-resumed:
	case <-time.After(timeToStop):
	}
	return e.enterRawMode()
}
