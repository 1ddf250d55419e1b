package structure

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	module = "github.com/keyql/keyql"
	root   = "../../.."
)

// listed is a package, as go list describes it.
type listed struct {
	ImportPath     string
	Dir            string
	Export         string // the file of its compiled declarations
	GoFiles        []string
	IgnoredGoFiles []string // those for other systems, tests included
	Imports        []string
}

// goList runs go list in the module's root.
func goList(t *testing.T, args ...string) []listed {
	t.Helper()
	visitSource(t)
	var stderr strings.Builder
	args = append([]string{"list", "-json=ImportPath,Dir,Export,GoFiles,IgnoredGoFiles,Imports"}, args...)
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = root, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

// visitSource opens every folder of source. go test cannot see what go list reads,
// and would otherwise reuse a cached result after the source has changed.
func visitSource(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
