package model

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// readModule reads a folder with the files.
func readModule(t *testing.T, files map[string]string, given ...value.Attribute) (*Model, error) {
	t.Helper()
	return Read(t.Context(), folderOf(t, files), Options{Given: given})
}

func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// tableResource has more arguments from line 5 on.
func tableResource(name, more string) string {
	return "resource \"aws_dynamodb_table\" \"main\" {\n name = " + name +
		"\n billing_mode = \"PAY_PER_REQUEST\"\n hash_key = \"id\"\n" +
		more + "\n attribute {\n name = \"id\"\n type = \"S\"\n }\n}\n"
}

func TestTerraformReadsBack(t *testing.T) {
	for seed := range uint64(300) {
		table := randomTable(t, rand.New(rand.NewPCG(seed, 0)))
		text, err := Write(&table.Definition, "terraform")
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		model, err := readModule(t, map[string]string{"main.tf": text})
		if err != nil || !reflect.DeepEqual(model.Tables[0].Definition, table.Definition) {
			t.Fatalf("seed %d: %s\nwas written as\n%s\nand read as %v, %v", seed, table.SQL(), text, model, err)
		}
	}
}

func TestTerraformKeepsTemplateMarks(t *testing.T) {
	for _, name := range []string{"${a}", "$${a}", "$$${a}", "%%{a}", "$%{a}", "%${a}", "$$", "a$${", "$\n${"} {
		text, err := Write(keyedBy(name), "terraform")
		if err != nil {
			t.Fatal(err)
		}
		model, err := readModule(t, map[string]string{"main.tf": text})
		if err != nil || model.Tables[0].Definition.Key.Attributes[0].Name != name {
			t.Errorf("%q was written as\n%s\nand read as %v, %v", name, text, model, err)
		}
	}
}

func TestTerraformPrecedence(t *testing.T) {
	files := map[string]string{
		"main.tf": tableResource("var.name", ""), "variables.tf": `variable "name" { default = "default" }`,
	}
	want := func(name string, given ...value.Attribute) {
		t.Helper()
		if model, err := readModule(t, files, given...); err != nil || model.Tables[0].Definition.Name != name {
			t.Errorf("got %v, %v, want the table %s", model, err, name)
		}
	}
	want("default")
	files["terraform.tfvars"] = "\uFEFFname = \"plain\" # saved on Windows\r\n"
	want("plain")
	files["a.auto.tfvars"] = `name = "first"`
	want("first")
	files["z.auto.tfvars"] = `name = "last"`
	want("last")
	want("given", value.Attribute{Name: "name", Value: value.String("given")})
}

func TestTerraformWarns(t *testing.T) {
	plain := func(more string) string { return tableResource(`"notes"`, more) }
	for want, text := range map[string]string{
		"main.tf:5: aws_dynamodb_table.main: ignored sort_key": plain(`sort_key = "at"`),
		"main: ignored the block import_table":                 plain("import_table {}"),
		"main.ttl: ignored range_key":                          plain(`ttl { range_key = "at" }`),
		"ignored attribute_name, as enabled is not set":        plain(`ttl { attribute_name = "at" }`),
		"lifecycle: ignored the block precondition":            plain("lifecycle {\nprecondition {}\n}"),
		"module more is not followed":                          plain("") + `module "more" {}`,
		"ignored aws_dynamodb_table_item.one": plain("") +
			`resource "aws_dynamodb_table_item" "one" {}`,
		"ignored range_key, which is outside any block":              plain("") + `range_key = "at"`,
		"the tag b: there is no value for var.b; add WITH (b = '...": plain(`tags = { a = "x", b = var.b }`),
	} {
		model, err := readModule(t, map[string]string{"main.tf": text})
		if err != nil || len(model.Warnings) != 1 || !strings.Contains(model.Warnings[0], want) {
			t.Errorf("got %v, %v, want the warning %q", model, err, want)
		}
	}
}

func TestTerraformRefuses(t *testing.T) {
	sorted := func(key string) string { return tableResource(`"notes"`, "range_key = "+key) }
	chain := func(length int, step string) string {
		text := sorted(fmt.Sprintf("local.a%d", length)) + "locals {\na0 = \"x\"\n"
		for i := range length {
			text += fmt.Sprintf("a%d = %s\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprintf("local.a%d", i)))
		}
		return text + "}"
	}
	for _, c := range []struct{ text, want string }{
		{sorted("local.k") + "locals { k = lower(var.key) }",
			"main.tf:5: cannot resolve range_key: there is no value for var.key"},
		{sorted("data.thing.one.id"), "no value for data.thing"},
		{sorted(`"at"`), "main.tf:5: the key attribute at is not in"},
		{sorted("["), "main.tf:"},
		{sorted("local.k") + "locals { k = local.k }", "local.k depends on itself"},
		{sorted("var.k") + "variable \"k\" {\ntype = number\ndefault = \"x\"\n}", "var.k does not fit its type"},
		{tableResource(`"notes"`, "count = 2"), "table notes is defined twice"},
		{tableResource(`"notes"`, "count = 0"), "creates no table"},
		{tableResource(`"notes"`, "count = 1e12"), "count must be a whole number"},
		{tableResource(`"notes"`, "count = 20000"), "more than 10000 tables"},
		{tableResource(`"notes"`, "count = module.m.enabled ? 1 : 0"), "no value for module.m.enabled"},
		{tableResource(`try(file("name"), "other")`, ""), "cannot resolve name: there is no value for file()"},
		{strings.Repeat(" ", 8<<20+1), "over the limit of 8 MB"},
		{sorted(strings.Repeat("(", 101)), "nested more than 100 levels"},
		{sorted(strings.Repeat("!", 10_001)), "more than 10000 operators"},
		{chain(101, "@"), "nested more than 100 levels"},
		{chain(60, `"${@}${@}"`), "expand to more than"},
		{chain(60, "[@, @]"), "expand to more than"},
		{sorted(`try([for a in range(999) : [for b in range(999) : [for c in range(999) : 1]]], "id")`),
			"expand to more than"},
		{sorted("setproduct(range(999), range(999), range(999))"), "could expand past"},
		{sorted(`format("%999999999s", "a")`), "a width is over"},
		{sorted("1e99999999"), "expand to more than"},
	} {
		if _, err := readModule(t, map[string]string{"main.tf": c.text}); !errors.Is(err, diag.Import) ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want error[import] with %q", err, c.want)
		}
	}
}
