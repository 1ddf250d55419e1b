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

// readFolder reads a folder that is not Terraform's: its Serverless service, the stacks that the CDK
// has written for it, or its one file with tables.
func readFolder(ctx context.Context, dir string, options Options) (*Model, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fileerror.Cannot("read", dir, err)
	}
	var files []string
	for _, entry := range entries {
		if slices.Contains([]string{".yaml", ".yml", ".json", ".template"}, strings.ToLower(path.Ext(entry.Name()))) {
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
	defining, template, err := withTables(dir, files)
	switch {
	case err != nil:
		return nil, err
	case len(defining) == 0 && len(stacks) > 0:
		return readStacks(ctx, assembly, stacks, options)
	case len(stacks) > 0:
		defining = append(defining, cdkFolder)
	case len(defining) == 0 && template != "":
		defining = []string{template}
	}
	switch len(defining) {
	case 0:
		return nil, diag.New(diag.Import, "the folder %s has no definition", brief(dir)).
			WithHint("a folder needs .tf files, a serverless.yml, a template or cdk.out; other subfolders are not read")
	case 1:
		return readFile(ctx, filepath.Join(dir, defining[0]), options)
	}
	return nil, diag.New(diag.Import, "the folder %s has several definitions: %s", brief(dir),
		printableRemark(strings.Join(defining, ", "))).WithHint("name the one that is meant, in place of the folder")
}

// withTables returns the files that define tables, and the first template among the rest.
func withTables(dir string, files []string) (defining []string, template string, err error) {
	for _, name := range files {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.Mode().IsRegular() {
			continue
		}
		text, err := readText(filepath.Join(dir, name))
		switch {
		case err != nil:
			return nil, "", err
		case namesTable().Match(text):
			defining = append(defining, name)
		case template == "" && bytes.Contains(text, []byte("Resources")):
			if root, bad := parse(name, text); bad != nil || root.member("Resources") != nil {
				template = name
			}
		}
	}
	return defining, template, nil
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
	return assembly, stacks
}

// readStacks reads the templates of one application. An address starts with its stack's name.
func readStacks(ctx context.Context, dir string, stacks []string, options Options) (*Model, error) {
	defining, _, err := withTables(dir, stacks)
	if err != nil {
		return nil, err
	}
	r := newReader(options)
	r.file, r.model.Format = filepath.Base(dir), CloudFormation
	for _, name := range defining {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		text, err := readText(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		before := len(r.model.Tables)
		if r.decode(filepath.Join(dir, name), text); r.fault != nil {
			break
		}
		for i := before; i < len(r.model.Tables); i++ {
			r.model.Tables[i].Address = strings.TrimSuffix(name, ".template.json") + "/" + r.model.Tables[i].Address
		}
	}
	return r.finish()
}
