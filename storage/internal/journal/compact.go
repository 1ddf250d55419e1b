package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/text/fileerror"
)

// draftSuffix names the next file while it is written. A crash may leave one, which the next compaction replaces.
const draftSuffix = ".keyql-compacting"

// Compact replaces the file with a snapshot of these payloads, and reports whether it
// did. A failure is only a warning, since the old file is then still whole and in use.
// No commit may be between its Append and the end of its Flush.
func (j *Journal) Compact(payloads iter.Seq[[]byte]) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.awaitSync()
	if j.broken != nil || j.options.ReadOnly {
		return false
	}
	err := j.compact(payloads)
	if err != nil {
		j.options.Warn(fmt.Sprintf("%s could not be compacted, and stays as it was: %v", j.name, fileerror.Cause(err)))
	}
	return err == nil
}

func (j *Journal) compact(payloads iter.Seq[[]byte]) error {
	old, err := j.file.Stat()
	if err != nil {
		return err
	}
	if !isAt(j.path, old) {
		return errors.New("it has been moved or removed")
	}
	disk, draftPath := j.options.Disk, j.path+draftSuffix
	_ = os.Remove(draftPath) // if that fails, so does the creation
	draft, err := disk.Open(draftPath, createNew)
	if err != nil {
		return err
	}
	// A panic over one table's data is a failed compaction, not the fault of the commit that began it.
	var size int64
	writing := background.Start("writing a snapshot", func() { size, err = j.writeSnapshot(draft, old, payloads) })
	panicked := writing.Finish()
	err = cmp.Or(panicked, err, claim(draft))
	if err == nil {
		err = disk.Rename(draftPath, j.path)
	}
	if err != nil {
		_ = draft.Close()
		_ = os.Remove(draftPath)
		return err
	}
	_ = j.file.Close()
	j.file, j.version = draft, j.version.rewritten()
	j.written.size = size
	j.durable = j.written
	// Until the folder is synced, a power cut may bring back the old file, which holds
	// the same data. So a failure here can wait to be settled by the next commit's sync.
	j.newName = syncFolder(disk, j.path) != nil
	return nil
}

// writeSnapshot makes the draft a durable database with the old file's owner and mode, and returns its size.
func (j *Journal) writeSnapshot(draft File, old fs.FileInfo, payloads iter.Seq[[]byte]) (int64, error) {
	if err := copyOwner(draft, old); err != nil {
		return 0, err
	}
	if err := draft.Chmod(old.Mode()); err != nil {
		return 0, err
	}
	var length int64
	j.out.Reset(io.NewOffsetWriter(draft, fileHeaderSize))
	for payload := range payloads {
		if err := writeFrame(j.out, payload); err != nil {
			return 0, err
		}
		length += frameSize(payload)
	}
	if _, err := draft.WriteAt(fileHeader(j.version.rewritten(), length), 0); err != nil {
		return 0, err
	}
	return fileHeaderSize + length, draft.Sync()
}
