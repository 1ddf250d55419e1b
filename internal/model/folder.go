package model

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/lazy"
)

// namesTable finds a table in a file's text. To parse every file instead would pass over one with a syntax error.
var namesTable = lazy.Regexp(`(?i)AWS::DynamoDB::(Global)?Table|AWS::Serverless::SimpleTable|` +
	`Custom::\w*AmplifyDynamoDBTable|"KeySchema"|"DataModel"`)

// documentExtensions are those of the files that may hold a template.
var documentExtensions = []string{".yaml", ".yml", ".json", ".template"}

// readFolder reads a folder that is not Terraform's: its Serverless service, the stacks that the CDK
// has written for it, or its one file with tables.
func readFolder(ctx context.Context, dir string, options Options) (*Model, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fileerror.Cannot("read", dir, err)
	}
	var files []string
	for _, entry := range entries {
		if slices.Contains(documentExtensions, strings.ToLower(path.Ext(entry.Name()))) {
			files = append(files, entry.Name())
		}
	}
	for _, name := range []string{"serverless.yml", "serverless.yaml", "serverless.json"} {
		if slices.Contains(files, name) {
			return readFile(ctx, filepath.Join(dir, name), options)
		}
	}
	assembly, stacks := cdkStacks(dir)
	if assembly == dir {
		files = nil
	}
	defining, others, err := withTables(dir, files)
	switch {
	case err != nil:
		return nil, err
	case len(defining) == 0 && len(stacks) > 0:
		return readStacks(ctx, assembly, stacks, options)
	case len(stacks) > 0:
		defining = append(defining, cdkFolder)
	case len(defining) == 0 && len(others) > 0:
		defining, others = others[:1], others[1:]
	}
	switch len(defining) {
	case 0:
		return nil, diag.New(diag.Import, "the folder %s has no definition", brief(dir)).
			WithHint("a folder needs .tf files, a serverless.yml, a template or cdk.out; other subfolders are not read")
	case 1:
		return readAmong(ctx, dir, defining[0], others, options)
	}
	return nil, diag.New(diag.Import, "the folder %s has several definitions: %s", brief(dir),
		printableRemark(strings.Join(defining, ", "))).WithHint("name the one that is meant, in place of the folder")
}

// readAmong reads one file of a folder, and notes what else there decides where its tables are deployed.
func readAmong(ctx context.Context, dir, name string, templates []string, options Options) (*Model, error) {
	model, err := readFile(ctx, filepath.Join(dir, name), options)
	if err != nil {
		return nil, err
	}
	model.Templates = append(slices.Clone(templates), name)
	overrides, err := samOverrides(dir)
	if overrides != "" && options.Comparing {
		model.Warnings = append(model.Warnings, "parameters are not taken from SAM's configuration; --var gives them")
	}
	for i := range model.Tables {
		model.Tables[i].Place.Template, model.Tables[i].Place.Overrides = name, overrides
	}
	return model, err
}

// samOverrides returns the text of SAM's configuration file without its layout, or "" if there is none.
func samOverrides(dir string) (string, error) {
	for _, name := range []string{"samconfig.toml", "samconfig.yaml", "samconfig.yml"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			text, err := readText(filepath.Join(dir, name))
			return strings.Join(strings.Fields(string(text)), " "), err
		}
	}
	return "", nil
}

// withTables returns the files that define tables or nest local stacks, and the other templates.
// A file that another nests is part of that one, and so is in neither list.
func withTables(dir string, files []string) (defining, others []string, err error) {
	var nested []string
	for _, name := range files {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.Mode().IsRegular() {
			continue
		}
		text, err := readText(filepath.Join(dir, name))
		if err != nil {
			return nil, nil, err
		}
		children := slices.DeleteFunc(nestedFiles(text), func(child string) bool { return child == name })
		nested = append(nested, children...)
		switch {
		case namesTable().Match(text) || len(children) > 0:
			defining = append(defining, name)
		case bytes.Contains(text, []byte("Resources")):
			if root, bad := parse(name, text); bad != nil || root.member("Resources") != nil {
				others = append(others, name)
			}
		}
	}
	isNested := func(name string) bool { return slices.Contains(nested, name) }
	return slices.DeleteFunc(defining, isNested), slices.DeleteFunc(others, isNested), nil
}

const cdkFolder = "cdk.out"

// cdkStacks returns the CDK's output folder, which is dir or is in it, and the templates there.
func cdkStacks(dir string) (assembly string, stacks []string) {
	// The CDK marks its output with a file that is named as the folder usually is.
	assembly = filepath.Join(dir, cdkFolder)
	if info, err := os.Stat(assembly); filepath.Base(dir) == cdkFolder || err == nil && !info.IsDir() {
		assembly = dir
	}
	for _, pattern := range []string{"*.template.json", "assembly-*/*.template.json"} {
		found, _ := fs.Glob(os.DirFS(assembly), pattern) // only a bad pattern is an error
		stacks = append(stacks, found...)
	}
	stale := func(stack string) bool { return isStale(filepath.Join(assembly, stack)) }
	return assembly, slices.DeleteFunc(stacks, stale)
}

// isStale reports whether a template is of a stack that the application no longer has. The CDK never deletes one.
// A manifest does not list nested stacks, and without a manifest nothing can be told.
func isStale(template string) bool {
	manifest, err := readText(filepath.Join(filepath.Dir(template), "manifest.json"))
	return err == nil && !strings.HasSuffix(template, ".nested.template.json") &&
		!bytes.Contains(manifest, []byte(`"`+filepath.Base(template)+`"`))
}

// readStacks reads the templates of one application. An address starts with its stack's name.
func readStacks(ctx context.Context, dir string, stacks []string, options Options) (*Model, error) {
	defining, _, err := withTables(dir, stacks)
	if err != nil {
		return nil, err
	}
	r := newReader(options)
	r.file, r.model.Format, r.model.Templates = filepath.Base(dir), CloudFormation, stacks
	for _, name := range defining {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		text, err := readText(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		before := len(r.model.Tables)
		r.stackPrefix = strings.TrimSuffix(name, ".template.json") + "/"
		if r.decode(filepath.Join(dir, name), text); r.fault != nil {
			break
		}
		for i := before; i < len(r.model.Tables); i++ {
			r.model.Tables[i].Place.Template = name
		}
	}
	return r.finish()
}
