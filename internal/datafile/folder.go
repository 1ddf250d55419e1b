package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/value"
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
		return nil, diag.New(diag.Import, "%s holds %d exports", folder, len(exports)).
			WithHint("name the folder of one, such as %s", filepath.Base(exports[0]))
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

// DynamoDB exports a table to AWSDynamoDB/ID/, which holds two manifests and the folder data.
const (
	summaryManifest = "manifest-summary.json"
	filesManifest   = "manifest-files.json"
	exportData      = "data"
)

func errIon(name string) error {
	return diag.New(diag.Unsupported, "%s is in Amazon Ion, which IMPORT does not read", name).
		WithHint("export the table again as DynamoDB JSON")
}

func errIncremental() error {
	return diag.New(diag.Unsupported, "this is an incremental export, which holds changes and not items").
		WithHint("import a full export")
}

func isIon(head string) bool {
	return strings.HasPrefix(head, "$ion_1_0") || strings.HasPrefix(head, "\xe0\x01\x00\xea")
}

// isChange reports whether an object is a record of an incremental export.
func isChange(object value.Item) bool {
	return object.Get("Keys").Kind() == value.KindMap &&
		!object.Get("Metadata").Item().Get("WriteTimestampMicros").Missing()
}

// exportsIn returns the folders of the exports at or just below a folder.
func exportsIn(folder string) (exports []string) {
	for _, place := range []string{".", "*", "AWSDynamoDB/*"} {
		found, _ := fs.Glob(os.DirFS(folder), path.Join(place, filesManifest)) // only a bad pattern fails
		for _, manifest := range found {
			exports = append(exports, filepath.Join(folder, filepath.Dir(manifest)))
		}
	}
	return exports
}

// exportFiles returns the files that an export's manifest lists, so that one that was not downloaded is missed.
func exportFiles(folder string) ([]string, error) {
	summaries, err := readManifest[struct{ ExportType, OutputFormat string }](filepath.Join(folder, summaryManifest))
	if err != nil {
		return nil, err
	}
	for _, summary := range summaries {
		switch {
		case summary.ExportType == "INCREMENTAL_EXPORT":
			return nil, errIncremental()
		case summary.OutputFormat == "ION":
			return nil, errIon("the export")
		}
	}
	entries, err := readManifest[struct{ DataFileS3Key string }](filepath.Join(folder, filesManifest))
	var files []string
	for _, entry := range entries {
		file := filepath.Join(folder, exportData, path.Base(entry.DataFileS3Key))
		if unpacked := strings.TrimSuffix(file, ".gz"); !exists(file) && exists(unpacked) {
			file = unpacked
		}
		files = append(files, file)
	}
	return files, err
}

// readManifest returns the objects in a manifest, or none if it is not there.
func readManifest[T any](file string) (objects []T, err error) {
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fileerror.Cannot("read", file, err)
	}
	for in := json.NewDecoder(bytes.NewReader(text)); in.More(); {
		var object T
		if err := in.Decode(&object); err != nil {
			return nil, diag.New(diag.Import, "%s is not an export's manifest: %v", filepath.Base(file), err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
