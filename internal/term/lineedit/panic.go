package lineedit

import (
	"fmt"
	"runtime/debug"
)

// catchPanic is deferred by each hook. They run on readline's goroutine, where a
// panic would end the process with its terminal raw and its data unsaved.
func (e *Editor) catchPanic(task string) {
	cause := recover()
	if cause == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.panicked == "" {
		e.panicked = fmt.Sprintf("keyql: panic in %s: %v\n%s", task, cause, debug.Stack())
	}
}

// reportPanic prints what catchPanic kept. It is called between lines, when the screen is free.
func (e *Editor) reportPanic() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.panicked != "" {
		fmt.Fprint(e.config.Out, e.panicked)
		e.panicked = ""
	}
}
