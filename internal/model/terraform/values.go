package terraform

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// loadValues reads the files of variables, in rising precedence. A folder's own count only if it is read whole.
func (s *session) loadValues(whole bool) {
	var plain, automatic []string
	for _, name := range s.filesIn(s.root) {
		switch {
		case strings.TrimSuffix(name, ".json") == "terraform.tfvars":
			plain = append(plain, name)
		case hasExtension(name, ".auto.tfvars"):
			automatic = append(automatic, name)
		}
	}
	for _, name := range slices.Concat(plain, automatic) {
		s.valueFiles = append(s.valueFiles, name)
		if whole {
			s.assign(s.parseFound(filepath.Join(s.root, name), valuesOf))
		} else {
			s.warn(&Remark{File: name, Message: "not read; import the folder to use its values"})
		}
	}
	for _, path := range s.options.VarFiles {
		if own := s.ownCopy(path); own != "" {
			s.assign(s.parseFound(own, valuesOf))
			continue
		}
		name := filepath.Base(path)
		for s.sources[name] != nil { // files in two folders may share a name
			name = "./" + name
		}
		s.assign(s.parseFile(path, name, valuesOf))
	}
}

// ownCopy returns this side's copy of a file of variables, or "", since a change may be in that file alone.
// The path is from the root module, as Terraform takes it, or leads into the other side's module or repository.
func (s *session) ownCopy(path string) string {
	named, err := filepath.Abs(path)
	if err != nil || !s.options.Comparing {
		return ""
	}
	var copies []string
	if !filepath.IsAbs(path) {
		copies = append(copies, filepath.Join(s.root, path))
	}
	if module := nearest(filepath.Dir(named), Recognizes); module != "" {
		copies = append(copies, filepath.Join(s.root, strings.TrimPrefix(named, module)))
	}
	if repository := nearest(filepath.Dir(named), isRepository); repository != "" && isRepository(s.repository) {
		copies = append(copies, filepath.Join(s.repository, strings.TrimPrefix(named, repository)))
	}
	for _, own := range copies {
		if own == named {
			break
		}
		if _, err := os.Stat(own); err == nil {
			return own
		}
	}
	return ""
}

func (s *session) assign(values *hclsyntax.Body) {
	for _, b := range values.Blocks {
		s.fail(remarkAt(b.TypeRange,
			"a file of variables has only lines such as name = value, but %s is a block", b.Type))
	}
	for _, a := range inOrder(values.Attributes) {
		if len(a.Expr.Variables()) > 0 {
			bad := remarkAt(a.SrcRange, "the value of %s refers to something, which a file of variables cannot", a.Name)
			bad.Hint = "text needs double quotes"
			s.fail(bad)
		}
	}
	maps.Copy(s.assigned, values.Attributes)
}

// unreadValues lists the files of variables in or near the root module, unless the user has chosen some.
func (s *session) unreadValues() (names []string) {
	const deepest, most = 2, 5
	if s.options.VarFiles != nil || s.root == "" {
		return nil
	}
	// The list is only advice, so what cannot be read is passed over.
	_ = fs.WalkDir(os.DirFS(s.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case len(names) == most:
			return fs.SkipAll
		case entry.IsDir() && (strings.Count(name, "/") == deepest || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case hasExtension(name, ".tfvars") && !slices.Contains(s.valueFiles, name):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// warnOfDefaults says that variables have their defaults, if a file that may hold their values was not read.
func (s *session) warnOfDefaults() {
	if len(s.defaulted) == 0 {
		return
	}
	if unread := s.unreadValues(); unread != nil {
		s.warn(&Remark{
			Message: "used the default of " + strings.Join(s.defaulted, ", ") + ", and did not read " +
				strings.Join(unread, ", "),
			Hint: "to read such a file, add " + s.varFileClause(),
		})
	}
}

func (s *session) varFileClause() string {
	if s.options.Comparing {
		return "--var-file FILE"
	}
	return "WITH (var_file = '...')"
}
