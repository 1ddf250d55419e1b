package model

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// readTerraform reads the tables of a file or a folder as it would those of a template.
func readTerraform(ctx context.Context, path string, options Options) (*Model, error) {
	return terraformModel(path, options, func(with terraform.Options) (*terraform.Module, error) {
		return terraform.Read(ctx, path, with)
	})
}

// readShown reads the output of terraform show -json.
func readShown(ctx context.Context, path string, text []byte, options Options) (*Model, error) {
	return terraformModel(path, options, func(with terraform.Options) (*terraform.Module, error) {
		return terraform.ReadShown(ctx, filepath.Base(path), text, with)
	})
}

type terraformReader func(terraform.Options) (*terraform.Module, error)

func terraformModel(path string, options Options, read terraformReader) (*Model, error) {
	whole := filepath.Base(path)
	if absolute, err := filepath.Abs(path); err == nil {
		whole = filepath.Base(absolute) // which names a folder that is given as "."
	}
	r := newReader(options)
	r.model.Format = Terraform
	module, err := read(terraform.Options{
		Given: r.given.lookup, VarFiles: options.VarFiles, Comparing: options.Comparing, ReadText: readText,
	})
	if bad, ok := errors.AsType[*terraform.Remark](err); ok {
		r.file = quote.Printable(cmp.Or(bad.File, whole))
		r.fail(faultAt(bad.Line, "%s", printableRemark(bad.Message)).withHint("%s", printableRemark(bad.Hint)))
		return r.finish()
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range module.Warnings {
		r.file = quote.Printable(cmp.Or(warning.File, whole))
		text := warning.Message
		if warning.Hint != "" {
			text += "; " + warning.Hint
		}
		r.warn(&node{line: warning.Line}, "%s", printableRemark(text))
	}
	if len(module.Tables) == 0 && !options.Comparing {
		r.file = whole
		r.fail(faultAt(0, "the Terraform creates no table").withHint("%s", strings.Join(append(r.model.Warnings,
			"a table is a resource of the type aws_dynamodb_table"), "\n")))
	}
	for _, table := range module.Tables {
		if r.fault != nil {
			break
		}
		r.file = quote.Printable(table.File)
		properties := nodeOfTerraform(table.Properties)
		from := table.Resource
		r.unkept = nil
		r.lose(from.Unkept...)
		r.apiTable(properties, r.text(properties, "TableName"), dialect{throughput: r.capacityUnits})
		r.keep(schema.Resource{
			Type: terraform.TableType, Label: from.Label, Provider: from.Provider, IgnoreChanges: from.IgnoreChanges,
			PreventDestroy: from.PreventDestroy, CreateBeforeDestroy: from.CreateBeforeDestroy,
			KeySchemaBlocks: from.KeySchemaBlocks,
		})
		if r.fault == nil {
			r.model.Tables[len(r.model.Tables)-1].complete(table)
		}
	}
	r.model.Moves, r.model.Released, r.model.Imported = module.Moves, module.Released, module.Imported
	return r.finish()
}

// complete adds what a template's properties have no place for.
func (t *Table) complete(from terraform.Table) {
	t.Address, t.IndexAddresses, t.Unmodelled = from.Address, from.IndexAddresses, from.Unmodelled
	t.Place.Place, t.Replacement = from.Place, from.Replacement
	t.Definition.Options.Limits.Warm = schema.Throughput(from.Warm[""])
	t.Definition.Options.Limits.Scaled = scaled(t.Definition.Throughput, from.Scaled[""])
	for i := range t.Definition.Indexes {
		ix := &t.Definition.Indexes[i]
		ix.Limits.Warm = schema.Throughput(from.Warm[ix.Name])
		ix.Limits.Scaled = scaled(ix.Throughput, from.Scaled[ix.Name])
	}
}

// scaled passes over a target for what has no capacity to scale.
func scaled(stated schema.Throughput, most terraform.Units) schema.Throughput {
	if stated.OnDemand() {
		return schema.Throughput{}
	}
	return schema.Throughput{Read: most.Read, Write: most.Write}
}

// Releases reports whether a removed block keeps the table at an address from being destroyed.
// Such a block names a whole resource or module, and so none of its instances.
func (m *Model) Releases(address string) bool {
	return slices.ContainsFunc(m.Released, func(outer string) bool { return terraform.Within(address, outer) })
}

// Imports reports whether an import block takes over what already exists, at an address.
func (m *Model) Imports(address string) bool {
	return address != "" &&
		slices.ContainsFunc(m.Imported, func(outer string) bool { return terraform.Within(address, outer) })
}

func nodeOfTerraform(from *terraform.Node) *node {
	shapes := [...]shape{terraform.Scalar: scalar, terraform.List: list, terraform.Object: object}
	n := &node{shape: shapes[from.Kind], text: from.Text, line: from.Line}
	for _, child := range from.Children {
		n.add(child.Name, nodeOfTerraform(child))
	}
	return n
}

// printableRemark makes a message that quotes the file fit for a terminal.
func printableRemark(text string) string {
	const longest = 500
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return quote.Printable(text)
}
