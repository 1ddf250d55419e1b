package terraform

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/keyql/keyql/internal/text/fileerror"
)

// hasExtension reports whether a file is of a kind, in either of Terraform's two syntaxes.
func hasExtension(name, extension string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".json"), extension)
}

func isConfiguration(name string) bool {
	return hasExtension(name, ".tf") && !strings.HasPrefix(name, ".")
}

// load reads the root module, which is a folder or one file, and every module that it calls.
func (e *evaluator) load(path string) {
	info, err := os.Stat(path)
	whole := err == nil && info.IsDir()
	folder := path
	if !whole {
		folder = filepath.Dir(path)
	}
	if e.root, err = realPath(folder); err != nil {
		e.abort(fileerror.Cannot("read", path, err))
		return
	}
	e.repository = cmp.Or(nearest(e.root, isRepository), e.root)
	if whole {
		e.config = e.loadFolder(e.root)
	} else {
		e.config = e.configure(e.root, e.parseFile(path, filepath.Base(path), configurationOf).Blocks)
	}
	e.loadValues(whole)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// nearest returns the first folder of a kind, from one upwards, or "" if there is none.
func nearest(folder string, is func(folder string) bool) string {
	for at := folder; at != filepath.Dir(at); at = filepath.Dir(at) {
		if is(at) {
			return at
		}
	}
	return ""
}

// isRepository reports whether a folder is the top of a Git repository, or of one of its worktrees.
func isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// confine follows a path's links, and refuses it if it then lies outside the repository.
func (s *session) confine(path, what string, at hcl.Range) (string, bool) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		s.fail(remarkAt(at, "cannot read %s: %v", what, fileerror.Cause(err)))
		return "", false
	}
	if inner, err := filepath.Rel(s.repository, target); err != nil || !filepath.IsLocal(inner) {
		bad := remarkAt(at, "%s lies outside the repository, so it is not read", what)
		bad.Hint = "the repository is the nearest folder above that has .git or, if there is none, the given folder"
		s.fail(bad)
		return "", false
	}
	return target, true
}

// nameOf is what messages call a file of the repository.
func (s *session) nameOf(path string) string {
	name, err := filepath.Rel(s.root, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(name)
}

// filesIn lists the names of a folder's files, in order.
func (s *session) filesIn(folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.abort(fileerror.Cannot("read", s.nameOf(folder), err))
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *session) loadFolder(folder string) *config {
	var blocks, overrides hclsyntax.Blocks
	for _, name := range s.filesIn(folder) {
		switch {
		case hasExtension(name, ".tofu"):
			s.passOver(filepath.Join(folder, name))
		case !isConfiguration(name):
		case hasExtension("_"+name, "_override.tf"):
			overrides = append(overrides, s.parseFound(filepath.Join(folder, name), configurationOf).Blocks...)
		default:
			blocks = append(blocks, s.parseFound(filepath.Join(folder, name), configurationOf).Blocks...)
		}
	}
	override(blocks, overrides)
	return s.configure(folder, blocks)
}

// passOver tells of a file that only OpenTofu reads. A comparison cannot do without one that has a table.
func (s *session) passOver(path string) {
	remark := &Remark{File: s.nameOf(path), Message: "not read, as it is no .tf file"}
	s.warn(remark)
	if !s.options.Comparing {
		return
	}
	for _, b := range s.parseFound(path, configurationOf).Blocks {
		if b.Type == "module" || b.Type == "resource" && len(b.Labels) == 2 && isRead(b) {
			s.fail(&Remark{File: remark.File, Message: remark.Message, Hint: "compare the output of tofu show -json"})
		}
	}
}

// parseFound parses a file that the user did not name.
func (s *session) parseFound(path string, fromJSON jsonSchema) *hclsyntax.Body {
	at := hcl.Range{Filename: s.nameOf(path)}
	target, ok := s.confine(path, "the file", at)
	if !ok {
		return &hclsyntax.Body{}
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		s.fail(remarkAt(at, "this is not an ordinary file"))
	}
	return s.parseFile(target, at.Filename, fromJSON)
}

// parseFile returns an empty body after a failure.
func (s *session) parseFile(path, name string, fromJSON jsonSchema) *hclsyntax.Body {
	s.abort(s.interrupted())
	if s.failure != nil {
		return &hclsyntax.Body{}
	}
	text, err := s.options.ReadText(path)
	s.abort(err)
	if s.sourceBytes += len(text); s.sourceBytes > maxSourceBytes {
		s.fail(remarkAt(hcl.Range{Filename: name}, "the Terraform is over the limit of %d MB", maxSourceBytes>>20))
	}
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return fromJSON(s, s.parseJSON(text, name))
	}
	body := s.parse(text, name)
	if !hasExtension(name, ".tf") {
		return body
	}
	for _, stray := range inOrder(body.Attributes) {
		s.warn(remarkAt(stray.NameRange, "ignored %s, which is outside any block", stray.Name))
	}
	return body
}

// parse reads the native syntax.
func (s *session) parse(text []byte, name string) *hclsyntax.Body {
	// A heredoc would keep a carriage return, and a comment would run past one.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if s.failure == nil {
		tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos) // the parser reports these errors
		s.fail(checkTokens(tokens))
	}
	if s.failure != nil {
		return &hclsyntax.Body{}
	}
	s.sources[name] = text
	parsed, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if bad := remarkOf(diagnostics, hcl.Range{Filename: name}); bad != nil {
		s.fail(bad)
		return &hclsyntax.Body{}
	}
	body, _ := parsed.Body.(*hclsyntax.Body) // as ParseConfig promises
	return body
}
