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

// DynamoDB exports a table to AWSDynamoDB/ID/, which holds two manifests and the folder data.
const (
	summaryManifest = "manifest-summary.json"
	filesManifest   = "manifest-files.json"
	exportData      = "data"
)

func errIon(name string) error {
	return diag.New(diag.Unsupported, "%s is in Amazon Ion, which IMPORT does not read", name).WithHint("export the table again as DynamoDB JSON")
}

func errIncremental() error {
	return diag.New(diag.Unsupported, "this is an incremental export, which holds changes and not items").WithHint("import a full export")
}

func isIon(head string) bool {
	return strings.HasPrefix(head, "$ion_1_0") || strings.HasPrefix(head, "\xe0\x01\x00\xea")
}

// isChange reports whether an object is a record of an incremental export.
func isChange(object value.Item) bool {
	return object.Get("Keys").Kind() == value.KindMap && !object.Get("Metadata").Item().Get("WriteTimestampMicros").Missing()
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
