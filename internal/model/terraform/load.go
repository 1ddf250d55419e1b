package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func isConfiguration(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".tf") && !strings.HasPrefix(name, ".")
}

// load parses the module's files and notes what they declare.
func (e *evaluator) load(path string, readText func(string) ([]byte, error)) error {
	total := 0
	for _, file := range e.files(path) {
		text, err := readText(file)
		if err != nil {
			return err
		}
		name := filepath.Base(file)
		total += len(text)
		if total > maxSourceBytes {
			return &Remark{
				File: name, Message: fmt.Sprintf("the Terraform is over the limit of %d MB", maxSourceBytes>>20),
			}
		}
		// A heredoc would keep a carriage return, and a comment would run past one.
		text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
		if bad := checkSource(text, name); bad != nil {
			return bad
		}
		e.sources[name] = text
		parsed, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
		if bad := remarkOf(diagnostics, hcl.Range{Filename: name}); bad != nil {
			return bad
		}
		body, _ := parsed.Body.(*hclsyntax.Body) // as ParseConfig promises
		if strings.HasSuffix(name, ".tfvars") {
			maps.Copy(e.assigned, body.Attributes)
		} else {
			e.declare(body)
		}
	}
	return nil
}

// files lists what to read, with files of values in rising precedence.
func (e *evaluator) files(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		e.warnOfValuesBeside(path)
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case entry.IsDir():
		case name == "terraform.tfvars":
			files = slices.Insert(files, 0, filepath.Join(path, name))
		case strings.HasSuffix("_"+name, "_override.tf"):
			e.warn(&Remark{File: name, Message: "an override file is not read"})
		case isConfiguration(name), strings.HasSuffix(name, ".auto.tfvars"):
			files = append(files, filepath.Join(path, name))
		case strings.HasSuffix(name, ".tfvars"):
			e.warn(&Remark{
				File: name, Message: "not read, as only terraform.tfvars and *.auto.tfvars are; " +
					"WITH (...) gives other values",
			})
		case strings.HasSuffix(name, ".tf.json"), strings.HasSuffix(name, ".tfvars.json"):
			e.warn(&Remark{File: name, Message: "Terraform's JSON syntax is not read"})
		}
	}
	return files
}

func (e *evaluator) warnOfValuesBeside(file string) {
	entries, _ := os.ReadDir(filepath.Dir(file)) // the file may be readable where its folder is not
	for _, entry := range entries {
		if name := entry.Name(); name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars") {
			e.warn(&Remark{File: name, Message: "not read; import the folder to use its values"})
		}
	}
}

func (e *evaluator) declare(body *hclsyntax.Body) {
	for _, stray := range inOrder(body.Attributes) {
		e.warn(remarkAt(stray.NameRange, "ignored %s, which is outside any block", stray.Name))
	}
	for _, b := range body.Blocks {
		switch b.Type {
		case "variable":
			name := strings.Join(b.Labels, ".")
			if e.variables[name] != nil {
				e.fail(remarkAt(b.TypeRange, "var.%s is declared twice", name))
			}
			e.variables[name] = b
		case "locals":
			for _, local := range inOrder(b.Body.Attributes) {
				if e.locals[local.Name] != nil {
					e.fail(remarkAt(local.NameRange, "local.%s is defined twice", local.Name))
				}
				e.locals[local.Name] = local
			}
		case "resource":
			e.declareResource(b)
		case "module":
			e.warn(remarkAt(b.TypeRange, "module %s is not followed, so any tables in it are left out",
				strings.Join(b.Labels, ".")))
		case "provider":
			for _, nested := range b.Body.Blocks {
				if nested.Type == "default_tags" {
					e.warn(remarkAt(nested.TypeRange, "ignored the provider's default_tags"))
				}
			}
		case "moved", "removed":
			e.refactor(b)
		case "terraform", "data", "output", "import", "check", "ephemeral", "action":
		default:
			e.warn(remarkAt(b.TypeRange, "ignored %s, which is outside any resource", b.Type))
		}
	}
}

func (e *evaluator) declareResource(b *hclsyntax.Block) {
	switch {
	case len(b.Labels) != 2:
		e.fail(remarkAt(b.TypeRange, "a resource needs a type and a name"))
	case b.Labels[0] == TableType:
		e.resources = append(e.resources, b)
	case strings.Contains(b.Labels[0], "_dynamodb_"):
		e.warn(remarkAt(b.TypeRange, "ignored %s", strings.Join(b.Labels, ".")))
	}
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
}
