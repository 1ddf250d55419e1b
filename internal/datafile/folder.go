package datafile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// filesAt returns the files that a path stands for: itself, a folder's, or a pattern's.
func filesAt(path string, notes *notes) (files []string, err error) {
	switch {
	case isFolder(path):
		files, err = folderFiles(path, notes)
	case filepath.Base(path) == filesManifest || filepath.Base(path) == summaryManifest:
		files, err = exportFiles(filepath.Dir(path))
	case exists(path) || !strings.ContainsAny(path, "*?["):
		return []string{path}, nil
	default:
		files = matchingFiles(path, notes)
	}
	if err == nil && len(files) == 0 {
		return nil, diag.New(diag.IO, "cannot read %s: no data file is there", path)
	}
	return files, err
}

func matchingFiles(pattern string, notes *notes) (files []string) {
	matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
	for _, match := range matches {
		switch name := filepath.Base(match); {
		case isBookkeeping(name):
		case isFolder(match):
			notes.add("skipped the folder %.60q", name)
		default:
			files = append(files, match)
		}
	}
	return files
}

func folderFiles(folder string, notes *notes) (files []string, err error) {
	switch exports := exportsIn(folder); {
	case len(exports) == 1:
		return exportFiles(exports[0])
	case len(exports) > 1:
		return nil, diag.New(diag.Import, "%s holds %d exports", folder, len(exports)).WithHint("name the folder of one, such as %s", filepath.Base(exports[0]))
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fileerror.Cannot("read", folder, err)
	}
	var skipped []string
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		switch word, _ := extension(file); {
		case isBookkeeping(entry.Name()):
		case isFolder(file) || !isDataExtension(word):
			skipped = append(skipped, entry.Name())
		default:
			files = append(files, file)
		}
	}
	if data := filepath.Join(folder, exportData); len(files) == 0 && isFolder(data) {
		return folderFiles(data, notes)
	}
	if len(skipped) > 0 {
		notes.add("skipped %.100q", strings.Join(skipped, ", "))
	}
	return files, nil
}

// isDataExtension accepts none at all, as Data Pipeline's files have, and Ion's, which is then refused by name.
func isDataExtension(word string) bool {
	return word == "" || word == "ion" || word != formatSQL && formatNamed(word) != ""
}

// isBookkeeping reports whether a file is hidden, or one that an export writes beside its data.
func isBookkeeping(name string) bool {
	return strings.HasPrefix(name, ".") || name == "_started" || name == "_SUCCESS" || name == "manifest" ||
		strings.HasPrefix(name, "manifest-files.") || strings.HasPrefix(name, "manifest-summary.")
}
