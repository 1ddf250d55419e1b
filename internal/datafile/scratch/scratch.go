// Package scratch keeps the files that a trial run writes in a temporary folder,
// where the run can read them back as if they were in their places.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Folder stands in for the file system. The zero Folder is empty, and the nil Folder leaves every path as it is.
// It is safe for concurrent use.
type Folder struct {
	mu      sync.Mutex
	root    string   // made at the first write
	written []string // the canonical paths that writes have named
}

// ForWriting returns where to write instead of path. That write fails, as the real
// one would, if path is a folder or is in none.
func (f *Folder) ForWriting(path string) (string, error) {
	if f == nil {
		return path, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root == "" {
		root, err := os.MkdirTemp("", "keyql-scratch-")
		if err != nil {
			return "", err
		}
		f.root = root
	}
	path = canonical(path)
	if !slices.Contains(f.written, path) {
		f.written = append(f.written, path)
	}
	switch standIn := f.standIn(path); {
	case isFolder(path):
		return standIn, os.MkdirAll(standIn, 0o700)
	case isFolder(filepath.Dir(path)):
		return standIn, os.MkdirAll(filepath.Dir(standIn), 0o700)
	default:
		return standIn, nil
	}
}

// ForReading returns where the latest content of a file is.
func (f *Folder) ForReading(path string) string {
	if f == nil {
		return path
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if full := canonical(path); f.holds(full) {
		return f.standIn(full)
	}
	return path
}

// ForReadingAll is ForReading for a path that may also be a folder or a pattern. If that takes in a file
// written here, the result leads to links: one to each such file, and one to each other that the path takes in.
func (f *Folder) ForReadingAll(path string) (string, error) {
	if file := f.ForReading(path); f == nil || file != path {
		return file, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	full := canonical(path)
	others, takesIn := members(full)
	targets := map[string]string{}
	for _, file := range f.written {
		if takesIn(file) && f.holds(file) {
			targets[file] = f.standIn(file)
		}
	}
	if len(targets) == 0 {
		return path, nil
	}
	for _, file := range others {
		if targets[file] == "" {
			targets[file] = file
		}
	}
	// The links are kept apart from the stand-ins, since a write would follow one to the real file.
	view, err := os.MkdirTemp(f.root, "view-")
	if err != nil {
		return "", err
	}
	for file, target := range targets {
		link := under(view, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(target, link)); err != nil {
			return "", err
		}
	}
	return under(view, full), nil
}

// members returns what a folder or a pattern takes in now, and a test of whether it would take in a file.
func members(path string) (present []string, takesIn func(file string) bool) {
	if !isFolder(path) {
		present, _ = filepath.Glob(path) // a bad pattern matches nothing
		return present, func(file string) bool {
			matches, _ := filepath.Match(path, file)
			return matches
		}
	}
	entries, _ := os.ReadDir(path) // a folder may take files and not list them
	for _, entry := range entries {
		present = append(present, filepath.Join(path, entry.Name()))
	}
	return present, func(file string) bool { return filepath.Dir(file) == path }
}

// Close removes all that was written.
func (f *Folder) Close() error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return os.RemoveAll(f.root)
}

func (f *Folder) standIn(path string) string { return under(filepath.Join(f.root, "files"), path) }

// holds reports whether a write to a canonical path has succeeded.
func (f *Folder) holds(path string) bool {
	if !slices.Contains(f.written, path) {
		return false
	}
	info, err := os.Stat(f.standIn(path))
	return err == nil && info.Mode().IsRegular()
}

func under(root, path string) string {
	return filepath.Join(root, path[len(filepath.VolumeName(path)):])
}

// canonical returns an absolute path whose folders are no links. A file keeps its own name, which gives its format.
func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	folder, name := filepath.Split(path)
	if isFolder(path) {
		folder, name = path, ""
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return filepath.Join(folder, name)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
