package structure

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// goPages are the pages whose Go names are promised to programs.
var goPages = []string{"go.md", "server.md"}

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	fencedBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	importLine  = regexp.MustCompile(`(?m)^import .*`)
	codeSpan    = regexp.MustCompile("`([^`\n]+)`")
	// selector captures the halves of a name such as value.Int or Session.Close.
	selector = regexp.MustCompile(`\b(\w+)\.([A-Z]\w*)`)
	// bareName is an exported name, as opposed to a keyword of SQL.
	bareName = regexp.MustCompile(`^(DB|[A-Z]\w*[a-z]\w*)$`)
)

// exampleImports are the packages that an example may use without importing them.
var exampleImports = []string{
	"context", "database/sql", "encoding/json", "errors", "fmt", "io", "math/big", "net/http", "net/http/httptest", "time",
	"github.com/aws/aws-sdk-go-v2/aws", "github.com/aws/aws-sdk-go-v2/service/dynamodb",
	module + "/diag", module + "/executor", module + "/server", module + "/value",
}

// namedPackages are those that the prose may name. Two of them are called driver.
var namedPackages = append([]string{"database/sql/driver", module + "/driver"}, exampleImports...)

// exampleFile has places for imports and for an example. The inner block lets the example declare its own db.
const exampleFile = `package example
%s
func _(ctx context.Context, db *executor.DB, config aws.Config) error {
	{
%s
	}
	return nil
}`

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// newImporter compiles namedPackages, and returns an importer of them.
func newImporter(t *testing.T, files *token.FileSet) types.Importer {
	t.Helper()
	exports := map[string]string{}
	for _, p := range goList(t, append([]string{"-export"}, namedPackages...)...) {
		exports[p.ImportPath] = p.Export
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

func TestTheManualsGoExamplesCompile(t *testing.T) {
	files := token.NewFileSet()
	compiled := newImporter(t, files)
	for _, page := range goPages {
		blocks := goBlock.FindAllStringSubmatch(readPage(t, page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no Go example", page)
		}
		for _, block := range blocks {
			for _, err := range compile(files, compiled, block[1]) {
				t.Errorf("%s: %v, in:\n%s", page, err, block[1])
			}
		}
	}
}

// compile returns an example's errors. Being a fragment, it may leave a name unused.
func compile(files *token.FileSet, compiled types.Importer, example string) (errs []error) {
	imports := importLine.FindAllString(example, -1)
	for _, path := range exampleImports {
		imports = append(imports, fmt.Sprintf("import %q", path))
	}
	source := fmt.Sprintf(exampleFile, strings.Join(imports, "\n"), importLine.ReplaceAllString(example, ""))
	file, err := parser.ParseFile(files, "example.go", source, 0)
	if err != nil {
		return []error{err}
	}
	config := types.Config{Importer: compiled, Error: func(err error) {
		if !strings.HasSuffix(err.Error(), "and not used") && !strings.Contains(err.Error(), "declared and not used") {
			errs = append(errs, err)
		}
	}}
	_, _ = config.Check("example", files, []*ast.File{file}, nil) // config.Error has had every error
	return errs
}

func TestTheManualsGoNamesExist(t *testing.T) {
	members := declaredNames(t)
	all := slices.Concat(slices.Collect(maps.Values(members))...)
	for _, page := range goPages {
		prose := fencedBlock.ReplaceAllString(readPage(t, page), "")
		for _, span := range codeSpan.FindAllStringSubmatch(prose, -1) {
			code := span[1]
			for _, name := range selector.FindAllStringSubmatch(code, -1) {
				if !slices.Contains(members[name[1]], name[2]) {
					t.Errorf("%s shows %s, which does not exist", page, name[0])
				}
			}
			// On the server's page, a bare name is DynamoDB's or HTTP's.
			if page == "go.md" && bareName.MatchString(code) && !slices.Contains(all, code) {
				t.Errorf("%s shows %s, which does not exist", page, code)
			}
		}
	}
}

// declaredNames returns what may follow the name of each package, and of each type of the executor and database/sql.
func declaredNames(t *testing.T) map[string][]string {
	t.Helper()
	compiled := newImporter(t, token.NewFileSet())
	members := map[string][]string{}
	for _, importPath := range namedPackages {
		p, err := compiled.Import(importPath)
		if err != nil {
			t.Fatal(err)
		}
		members[path.Base(importPath)] = append(members[path.Base(importPath)], p.Scope().Names()...)
		if p.Name() != "executor" && p.Name() != "sql" {
			continue
		}
		for _, name := range p.Scope().Names() {
			members[name] = append(members[name], membersOf(p.Scope().Lookup(name).Type())...)
		}
	}
	return members
}

// membersOf returns the names of a type's methods and fields.
func membersOf(t types.Type) (names []string) {
	for _, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			names = append(names, method.Obj().Name())
		}
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			names = append(names, field.Name())
		}
	}
	return names
}
