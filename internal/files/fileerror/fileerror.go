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
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	} else if withPaths, ok := errors.AsType[*os.LinkError](err); ok {
		err = withPaths.Err
	}
	return diag.New(diag.IO, "cannot %s %s: %w", verb, file, err)
}
