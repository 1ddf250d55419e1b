// Package model reads and writes table definitions in the formats of AWS's tools.
//
// Reading has two steps. JSON or YAML becomes a tree of nodes that know their
// lines; then a reader takes the tables out of the tree, evaluating a template's
// functions only where a table depends on them.
package model

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Model is what one file defines.
type Model struct {
	Tables   []Table  // each with a name of its own; at least one, unless comparing
	Warnings []string // what was ignored or assumed
	Format   Format
	// Moves gives the present address of each table or index that Terraform's moved blocks know by an earlier one.
	Moves map[string]string
	// Released lists the addresses that Terraform's removed blocks stop managing, and do not destroy.
	Released []string
	// Imported lists the addresses at which Terraform's import blocks take over what already exists.
	Imported []string
	// Templates lists those of a folder, with tables or without. Each is a stack of its own.
	Templates []string
	// Used lists the names in Options.Given that some table depends on.
	Used []string
}

// Table is a definition that schema.Build has passed, with its sample items.
type Table struct {
	Definition schema.Definition
	Items      []value.Item // no key twice; each passes Definition.CheckItem
	// Address is what the deploying tool knows it by: a logical id, or a resource's whole address. It may be empty.
	Address string
	// IndexAddresses has those of the global indexes that are resources of their own, by name.
	IndexAddresses map[string]string
	// Unmodelled has what the file says of it and Definition does not hold, by the property's name.
	// Two values are equal texts if they mean the same.
	Unmodelled map[string]string
	Amplify    *Amplify // nil unless it is Amplify's resource, whose own code makes the changes
	TTLOff     TTLOff
	// Flaws says what DynamoDB would refuse in the file, and Definition has been mended of.
	Flaws       []string
	Place       Place
	Replacement terraform.Replacement
}

// Place is where a table is deployed, as far as its files say. What they do not say is empty.
type Place struct {
	terraform.Place
	Service   string // the stack of a Serverless service
	Template  string // which of Model.Templates has the table
	Overrides string // what SAM's configuration file says, which may give parameters or name the stack
}

// TTLOff is how a file says that a table has no TTL. The tools do different things for each.
type TTLOff uint8

// The ways.
const (
	BySilence   TTLOff = iota
	WithName           // it is disabled, and its attribute is named
	WithoutName        // it is disabled, and no attribute is named
)

// Amplify is what a table lets Amplify do to make a change.
type Amplify struct {
	MayReplace        bool // delete it and make it again, for a new key
	ReplaceForIndexes bool // if it may, do so for a change of indexes too, as in a sandbox
}

// Format is a way to define tables.
type Format string

// The formats. A script, a database file and a live account are read elsewhere.
const (
	SQL            Format = "sql"
	Live           Format = "live"
	JSON           Format = "json" // of create-table or describe-table
	Workbench      Format = "workbench"
	CloudFormation Format = "cloudformation"
	Terraform      Format = "terraform"
)

const formatsHint = "IMPORT MODEL reads a NoSQL Workbench model, a CloudFormation template, " +
	"serverless.yml, Terraform,\n" +
	"and create-table or describe-table JSON; IMPORT INTO reads items"

// Options says how to read a definition.
type Options struct {
	Given    []value.Attribute // values of parameters and variables
	VarFiles []string          // files of Terraform variables; a later one wins
	// Comparing is set for one side of a comparison. It may have no table, or thousands, and need not use
	// what is given. A value that a table depends on and that cannot be worked out is an error.
	Comparing bool
	// Lasting is set if the tables will outlast the process. Each then keeps its resource, even the usual one,
	// to show that it was imported.
	Lasting bool
}

// Read reads Terraform, a CloudFormation template, serverless.yml, a NoSQL Workbench model, or the JSON of
// create-table or describe-table, from a file or a folder. An error has the code diag.IO, diag.Import or
// that of the rule which a definition breaks.
func Read(ctx context.Context, path string, options Options) (*Model, error) {
	if terraform.Recognizes(path) {
		return readTerraform(ctx, path, options)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readFolder(ctx, path, options)
	}
	return readFile(ctx, path, options)
}

func readFile(ctx context.Context, path string, options Options) (*Model, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	if terraform.IsShown(text) {
		return readShown(ctx, path, text, options)
	}
	return decode(path, text, options)
}

func decode(path string, text []byte, options Options) (*Model, error) {
	r := newReader(options)
	r.decode(path, text)
	return r.finish()
}

func (r *reader) decode(path string, text []byte) {
	r.file, r.template, r.nestedStacks = filepath.Base(path), nil, 0
	r.includes = includes{dir: filepath.Dir(path), lastLine: lineCount(text)}
	var root *node
	root, r.fault = parse(r.file, text)
	if r.fault == nil {
		r.document(root)
	}
}

// finish returns what was read, or the first fault.
func (r *reader) finish() (*Model, error) {
	switch {
	case len(r.model.Tables) > 0, r.comparing && r.model.Format != "":
	case r.model.Format == CloudFormation:
		r.fail(faultAt(0, "the template creates no table").withHint("%s", strings.Join(append(r.model.Warnings,
			"a table is a resource of the type "+plainTable+", "+globalTable+" or "+simpleTable), "\n")))
	default:
		r.fail(faultAt(0, "the file defines no table").withHint(formatsHint))
	}
	if bad := r.fault; bad != nil {
		return nil, diag.New(bad.cause.Code, "%s: %s", r.place(bad.line), bad.cause.Message).
			WithHint("%s", bad.cause.Hint)
	}
	r.model.Used = r.given.usedNames()
	if !r.comparing { // where the other side may use it
		r.model.Warnings = append(r.model.Warnings, r.given.warnings()...)
	}
	return &r.model, nil
}

// document tells the formats apart by their top-level properties.
func (r *reader) document(root *node) {
	switch {
	case root.shape == list:
		r.model.Format = JSON
		for _, entry := range root.children {
			r.apiDocument(entry)
		}
	case root.member("terraform_version") != nil:
		r.fail(faultAt(0, "this is Terraform's own state file").withHint("give the output of terraform show -json"))
	case root.property("DataModel") != nil:
		r.model.Format = Workbench
		r.workbench(root)
	case isServerless(root):
		r.serverless(root)
	case root.property("Resources") != nil:
		r.cloudFormation(root)
	case isFragment(root):
		r.cloudFormation(aroundFragment(root, r.file))
	default:
		r.apiDocument(root)
	}
}
