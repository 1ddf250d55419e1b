// Package terraform evaluates the DynamoDB tables of a Terraform module, and
// returns each as the properties that it would have in a CloudFormation template.
// It knows Terraform's language and the AWS provider's names, and no rule of DynamoDB.
//
// Only what a table depends on is evaluated. Nothing is fetched and nothing is run.
package terraform

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/keyql/keyql/value"
)

// Module is what a file or a folder defines.
type Module struct {
	Tables   []Table
	Warnings []*Remark
	Moves    map[string]string // the present address of a table or an index, by each earlier one
	Released []string          // resources and modules that are no longer managed, and are not destroyed
	Imported []string          // resources that take over what already exists
}

// Table is one instance of an aws_dynamodb_table resource.
type Table struct {
	File       string
	Resource   Resource
	Properties *Node
	Address    string            // with its modules and keys
	Unmodelled map[string]string // what nothing else here holds, as text that does not depend on layout
	// IndexAddresses has those of the global indexes that are resources of their own, by name.
	IndexAddresses map[string]string
	Warm           map[string]Units // by global index, and under "" for the table
	Scaled         map[string]Units // likewise, the most that autoscaling may provision
	Place          Place
	Replacement    Replacement
}

// Replacement is what makes Terraform destroy a table and make it again, though its definition is the same.
type Replacement struct {
	Tainted  bool              // a state marks it for that
	Planned  bool              // a plan does that
	Triggers map[string]string // what replace_triggered_by names, each spelt so that a change in it can be seen
}

// Units is a rate of reads and one of writes.
type Units struct{ Read, Write int64 }

// Kind is what a Node holds.
type Kind int

// The kinds of Node.
const (
	Scalar Kind = iota
	List
	Object
)

// Node is a property, or an entry of a list.
type Node struct {
	Kind     Kind
	Name     string // in an Object
	Text     string // of a Scalar
	Children []*Node
	Line     int
}

// Remark is an error or a warning about a place. It quotes the file's text as it is.
type Remark struct {
	File    string // "" if it is about the whole module
	Line    int    // 0 if it is about the whole file
	Message string
	Hint    string
}

func (r *Remark) Error() string { return r.Message }

func remarkAt(at hcl.Range, format string, args ...any) *Remark {
	return &Remark{File: at.Filename, Line: at.Start.Line, Message: fmt.Sprintf(format, args...)}
}

// remarkOf returns the first error among the diagnostics, or nil.
func remarkOf(diagnostics hcl.Diagnostics, fallback hcl.Range) *Remark {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		at := fallback
		if d.Subject != nil {
			at = *d.Subject
		}
		return remarkAt(at, "%s: %s", d.Summary, strings.Join(strings.Fields(d.Detail), " "))
	}
	return nil
}

// Recognizes reports whether a path is a .tf or .tf.json file, or a folder with one.
func Recognizes(path string) bool {
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if isConfiguration(entry.Name()) {
			return true
		}
	}
	return hasExtension(path, ".tf")
}

// Options is what a reading takes from outside the files.
type Options struct {
	Given    func(name string) (value.Value, bool) // the value that the user gives to a variable or a reference
	VarFiles []string                              // a later one wins
	// Comparing makes an error of an option that cannot be worked out, and has messages name flags, not clauses.
	Comparing bool
	ReadText  func(path string) ([]byte, error)
}

// Read evaluates a file or a folder. An error is a *Remark, or comes from ctx or from reading a file.
func Read(ctx context.Context, path string, options Options) (*Module, error) {
	e := newEvaluator(ctx, options)
	if e.load(path); e.failure == nil {
		e.walk()
	}
	e.attachParts()
	e.followMoves()
	e.warnOfDefaults()
	return e.finish(ctx)
}

func (s *session) finish(ctx context.Context) (*Module, error) {
	if err := cmp.Or(ctx.Err(), s.aborted); err != nil {
		return nil, err
	}
	if s.failure != nil {
		return nil, s.failure
	}
	return &s.module, nil
}
