//go:build !unix

package lineedit

// suspend does nothing, as there are no jobs to stop.
func (*Editor) suspend() error { return nil }
