package journal_test

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"github.com/keyql/keyql/diag"
)

func TestAFullDiskIsReportedWithTheDatabasesName(t *testing.T) {
	for _, failing := range []string{"write", "sync"} {
		d := newDatabase(t).open().append("one")
		d.compact("one") // from now on, the open file has the draft's name
		d.disk.Before = func(call, path string) error {
			if call != failing {
				return nil
			}
			return &fs.PathError{Op: call, Path: path, Err: syscall.ENOSPC}
		}
		d.compact("one")
		d.wantWarnings(1)
		messages := d.warnings
		for range 2 { // after a failed sync, the second is refused in other words
			err := d.commit([]byte("two"))
			wantCode(t, err, diag.IO)
			messages = append(messages, err.Error())
		}
		for _, message := range messages {
			if !strings.Contains(message, d.path) || strings.Contains(message, d.path+".") ||
				!strings.HasSuffix(message, ": "+syscall.ENOSPC.Error()) {
				t.Errorf("a failed %s gave: %s", failing, message)
			}
		}
	}
}
