package model

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/fileerror"
)

// Limits on all the files that one file includes.
const (
	maxIncludes     = 200
	maxIncludeBytes = 4 << 20
)

// includes reads each included file once. Their lines are numbered on from the
// main file's, so that a line's number also tells its file.
type includes struct {
	dir      string // of the main file
	lastLine int
	bytes    int64
	files    []included
}

type included struct {
	name   string
	offset int // added to its lines
	root   *node
	err    error
}

func lineCount(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) + 1
}

// locate returns a line's number in its own file, and that file's name if it is an included one.
func (in *includes) locate(line int) (file string, own int) {
	for _, f := range slices.Backward(in.files) {
		if line > f.offset {
			return f.name, line - f.offset
		}
	}
	return "", line
}

// open returns a file's content. A file that does not exist gives fs.ErrNotExist.
func (in *includes) open(name string) (*node, error) {
	name = filepath.Clean(name)
	if i := slices.IndexFunc(in.files, func(f included) bool { return f.name == name }); i >= 0 {
		return in.files[i].root, in.files[i].err
	}
	if len(in.files) == maxIncludes {
		return nil, fmt.Errorf("more than %d files are included", maxIncludes)
	}
	f := included{name: name, offset: in.lastLine}
	f.root, f.err = in.read(name)
	in.files = append(in.files, f)
	return f.root, f.err
}

func (in *includes) read(name string) (*node, error) {
	if !slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(name))) {
		return nil, fmt.Errorf("%s is not YAML or JSON, and no code is run", brief(name))
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(in.dir, name)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fileerror.Cannot("read", brief(name), err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not an ordinary file", brief(name))
	}
	in.bytes += info.Size()
	if in.bytes > maxIncludeBytes {
		return nil, fmt.Errorf("the included files are over the limit of %d MB", maxIncludeBytes>>20)
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	root, bad := parse(name, text)
	if bad != nil {
		return nil, fmt.Errorf("%s: %s", place(brief(name), bad.line), bad.cause.Message)
	}
	root.name = name
	for n := range root.all() {
		n.line += in.lastLine
	}
	in.lastLine += lineCount(text)
	return root, nil
}

// merged combines what two parts of a Serverless service say of one thing, as the framework does:
// objects by name, lists by position, and otherwise the later wins.
func (r *reader) merged(earlier, later *node) *node {
	defer r.template.leave()
	if err := r.template.enter(); err != nil {
		r.fail(r.cannotResolve(later, later.label(), err))
		return later
	}
	return r.overlaid(earlier, later, r.merged)
}

// extended applies an entry of a service's extensions, each of whose attributes and properties replaces another.
func (r *reader) extended(resource, extension *node) *node {
	return r.overlaid(resource, extension, func(earlier, later *node) *node {
		if later.name != "Properties" {
			return later
		}
		return r.overlaid(earlier, later, func(_, later *node) *node { return later })
	})
}

// overlaid returns the children of two objects or two lists together. Those that both have are combined.
// If either cannot be resolved it returns that one, which is then reported only if a table depends on it.
func (r *reader) overlaid(earlier, later *node, combine func(earlier, later *node) *node) *node {
	earlier.visited = true
	over, err := r.template.variables.resolve(later)
	if err != nil || over.shape != object && over.shape != list {
		return later
	}
	under, err := r.template.variables.resolve(earlier)
	if err != nil {
		return earlier
	}
	if under.shape != over.shape {
		return later
	}
	both := earlier.computed("")
	both.shape, both.inParts = over.shape, true
	both.children = overlay(under.children, over.children, over.shape, combine)
	return both
}

func overlay(under, over []*node, of shape, combine func(earlier, later *node) *node) []*node {
	children := slices.Clone(under)
	places := make(map[string]int, len(under))
	for i, child := range under {
		places[child.name] = i
	}
	for i, child := range over {
		at, shared := places[child.name]
		if of == list {
			at, shared = i, i < len(under)
		}
		if shared {
			children[at] = combine(children[at], child)
		} else {
			children = append(children, child)
		}
	}
	return children
}
