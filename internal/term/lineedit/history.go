package lineedit

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// historyLimit is how many entries can be recalled.
const historyLimit = 1000

// HistoryFile is the path of a file with one entry a line. It is made readable
// by its owner alone, which readline's own file is not.
type HistoryFile string

// Load returns the newest entries, oldest first. A missing file has none.
// A file that has grown to twice the limit is cut back to it.
func (f HistoryFile) Load() ([]string, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	newest := entries[max(0, len(entries)-historyLimit):]
	if err == nil && len(entries) >= 2*historyLimit {
		err = os.WriteFile(string(f), []byte(strings.Join(newest, "\n")+"\n"), 0o600)
	}
	return newest, err
}

// Append adds an entry in one write, so that several shells can share the file.
func (f HistoryFile) Append(entry string) error {
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(entry + "\n")
	return errors.Join(err, file.Close())
}
