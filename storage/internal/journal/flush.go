package journal

import (
	"cmp"
	"fmt"
	"runtime"
)

// Flush returns when a commit is as safe as the Sync option asks. One flush of the disk serves all
// the commits appended before it began. If it fails, those and all later ones are cut from the file.
func (j *Journal) Flush(commit Ticket) error {
	if !j.FlushesEachCommit() {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.durable.ticket < commit {
		switch {
		case j.syncing:
			j.synced.Wait()
		case j.broken == nil:
			j.sync()
		default:
			if j.written != j.durable {
				j.cutBackTo(j.durable)
			}
			return j.unsaved(j.broken)
		}
	}
	return nil
}

// sync flushes the file, and lets others append meanwhile. It remembers a
// failure, since the system may report success for the same lost pages next time.
func (j *Journal) sync() {
	j.syncing = true
	j.mu.Unlock()
	runtime.Gosched() // writers that are about to append can then share this flush
	j.mu.Lock()
	target, file, newName := j.written, j.file, j.newName
	j.mu.Unlock()
	err := j.syncFile(file)
	if err == nil && newName {
		err = syncFolder(j.options.Disk, j.path)
	}
	j.mu.Lock()
	j.syncing, j.newName = false, false
	j.broken = cmp.Or(j.broken, err)
	if j.broken == nil {
		j.durable = target
	}
	j.synced.Broadcast()
}

// syncFile turns a panic into a failed flush, as it may run on a timer's goroutine, and others wait for it.
func (j *Journal) syncFile(file File) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic while flushing %s: %v", j.name, cause)
		}
	}()
	return file.Sync()
}

func (j *Journal) awaitSync() {
	for j.syncing {
		j.synced.Wait()
	}
}

func (j *Journal) syncLate() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.syncOwed()
}

// syncOwed leaves a failure for the next Append or Close to report.
func (j *Journal) syncOwed() {
	j.awaitSync()
	if j.pending != nil {
		j.pending.Stop()
		j.pending = nil
		j.sync()
	}
}
