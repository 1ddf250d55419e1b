package structure

import (
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package may import those of its own layer and of any below.
// One that is not listed has the layer of its nearest listed parent.
var layers = [][]string{
	{"internal/testkit"},
	{"main", "internal/cli"},
	{"repl", "driver", "server", "internal/serve"},
	{"internal/term"},
	{"internal/wire"},
	{"executor"},
	{"internal/help"},
	{"planner", "internal/plan", "parser", "grammar"},
	{"internal/design"},
	{"internal/datafile", "internal/model", "internal/rowformat"},
	{"internal/engine"},
	{"storage", "internal/dynamo"},
	{"internal/hazard", "internal/backend", "internal/report", "internal/workload"},
	{
		"internal/access", "internal/schema", "internal/expr", "internal/keyrange",
		"internal/itemjson", "internal/source",
	},
	{"value"},
	{"internal/fault", "internal/capacity"},
	{"diag", "internal/text", "internal/background", "internal/shapecache", "examples"},
}

// shortName returns the name that layers has for an import path, and whether that path is in this module.
func shortName(importPath string) (name string, ours bool) {
	if importPath == module {
		return "main", true
	}
	return strings.CutPrefix(importPath, module+"/")
}

// layerOf returns an index of layers, or -1.
func layerOf(name string) int {
	for ; name != "."; name = path.Dir(name) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Run(system, func(t *testing.T) {
			t.Setenv("GOOS", system)
			for _, p := range goList(t, "./...") {
				name, _ := shortName(p.ImportPath)
				if layerOf(name) < 0 {
					t.Errorf("%s has no layer", name)
					continue
				}
				for _, importPath := range p.Imports {
					imported, ours := shortName(importPath)
					if layer := layerOf(imported); ours && layer >= 0 && layer < layerOf(name) {
						t.Errorf("%s imports %s, which is above it", name, imported)
					}
				}
			}
		})
	}
}

// sourceFiles returns the names of a package's Go files for every system, without its tests.
func sourceFiles(p listed) []string {
	isTest := func(name string) bool { return strings.HasSuffix(name, "_test.go") }
	return slices.DeleteFunc(slices.Concat(p.GoFiles, p.IgnoredGoFiles), isTest)
}

func TestFoldersAreSmall(t *testing.T) {
	const most = 25
	for _, p := range goList(t, "./...") {
		if count := len(sourceFiles(p)); count > most {
			t.Errorf("%s has %d source files, and may have %d", p.ImportPath, count, most)
		}
	}
}

// The executor runs plans. It sees trees only to hand them to the planner.
func TestFewFilesOfTheExecutorSeeTrees(t *testing.T) {
	const most = 3
	var importers []string
	for _, p := range goList(t, "./executor/...") {
		for _, name := range sourceFiles(p) {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, spec := range file.Imports {
				if spec.Path.Value == strconv.Quote(module+"/grammar") {
					importers = append(importers, name)
				}
			}
		}
	}
	if len(importers) > most {
		t.Errorf("more than %d files of the executor import grammar: %v", most, importers)
	}
}
