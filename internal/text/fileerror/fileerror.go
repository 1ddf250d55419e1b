// Package fileerror words the operating system's errors about files.
package fileerror

import (
	"errors"
	"io/fs"
	"os"

	"github.com/keyql/keyql/diag"
)

// Cannot returns an io error such as "cannot read a.csv: permission denied", which names the file once.
func Cannot(verb, file string, err error) *diag.Error {
	return diag.New(diag.IO, "cannot %s %s: %w", verb, file, Cause(err))
}

// Cause returns an error without the path that the system gave it, which may be a temporary file's.
func Cause(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	if withPaths, ok := errors.AsType[*os.LinkError](err); ok {
		return withPaths.Err
	}
	return err
}
