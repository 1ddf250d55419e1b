package model

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

type tree = map[string]string

func compared(t *testing.T, files tree, given ...value.Attribute) *Model {
	t.Helper()
	model, err := Read(t.Context(), folderOf(t, files), Options{Comparing: true, Given: given})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func wantTables(t *testing.T, model *Model, want ...string) {
	t.Helper()
	var got []string
	for _, table := range model.Tables {
		got = append(got, table.Address+" "+table.Definition.Name)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func wantImportError(t *testing.T, path string, options Options, want string) {
	t.Helper()
	_, err := Read(t.Context(), path, options)
	if !errors.Is(err, diag.Import) || !strings.Contains(err.Error()+"\n"+diag.From(err, diag.IO).Hint, want) {
		t.Errorf("got %v, want error[import] with %q", err, want)
	}
}

func call(name, source string, arguments ...string) string {
	return fmt.Sprintf("module %q {\nsource = %q\n%s\n}\n", name, source, strings.Join(arguments, "\n"))
}

func moved(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }

func target(argument string) string {
	return `resource "aws_appautoscaling_target" "reads" {
		service_namespace = "dynamodb"
		resource_id = "table/notes"
		scalable_dimension = "dynamodb:table:ReadCapacityUnits"
		` + argument + "\n}\n"
}

var tableModule = "variable \"name\" {}\noutput \"id\" { value = aws_dynamodb_table.main.id }\n" +
	tableResource("var.name", "")

func TestTerraformModules(t *testing.T) {
	wantTables(t, compared(t, tree{
		"main.tf": call("each", "./t", `for_each = toset(["a", "b"])`, `name = "each-${each.key}"`) +
			call("outer", "./outer", "count = 1", `stem = module.each["b"].id`) +
			call("network", "./network", "count = var.unset"),
		"outer/main.tf":   "variable \"stem\" {}\n" + call("inner", "../t", `name = "${var.stem}-copy"`),
		"t/main.tf":       tableModule,
		"network/main.tf": `resource "aws_vpc" "main" {}`,
	}),
		`module.each["a"].aws_dynamodb_table.main each-a`, `module.each["b"].aws_dynamodb_table.main each-b`,
		`module.outer[0].module.inner.aws_dynamodb_table.main each-b-copy`)
}

func TestTerraformRefusesModules(t *testing.T) {
	outside := folderOf(t, tree{"main.tf": tableModule})
	for want, files := range map[string]tree{
		"b/main.tf:2: module back leads back": {
			"main.tf": call("a", "./a"), "a/main.tf": call("b", "../b"), "b/main.tf": call("back", "../a"),
		},
		"main.tf:2: the source of module a lies outside": {"main.tf": call("a", "../"+filepath.Base(outside))},
		"main.tf:2: cannot read the source of module a":  {"main.tf": call("a", "./absent")},
		"main.tf:1: module.a needs a value for name":     {"main.tf": call("a", "./t"), "t/main.tf": tableModule},
		"more than 30000 instances": {
			"main.tf": call("a", "./a", "count = 9999"), "a/main.tf": call("b", "../b", "count = 9999"),
			"b/main.tf": tableResource(`"notes"`, "count = 29999"),
		},
		"cannot be compared":                  {"main.tf": `resource "awscc_dynamodb_table" "t" {}`},
		"a.tofu: not read":                    {"main.tf": "", "a.tofu": `resource "aws_dynamodb_table" "t" {}`},
		"main.tf:1: module b is not followed": {"main.tf": call("b", "git::example.com/acme//dynamodb")},
		"main.tf:1: module c is not followed": {"main.tf": call("c", "acme/store/aws", `partition_key = "id"`)},
		"main.tf:1: module a is not followed": {"main.tf": call("a", "example.com/acme/table/aws", `hash_key = "id"`)},

		"--var most=...":                {"main.tf": tableResource(`"notes"`, "") + target("max_capacity = var.most")},
		"--var scales=...":              {"main.tf": tableResource(`"notes"`, "") + target("count = var.scales ? 1 : 0")},
		"--var stage=...":               {"main.tf": call("a", "./t", "name = var.stage"), "t/main.tf": tableModule},
		"--var on=...":                  {"main.tf": tableResource(`"notes"`, "stream_enabled = var.on")},
		"--var terraform.workspace=...": {"main.tf": tableResource("terraform.workspace", "")},
	} {
		wantImportError(t, folderOf(t, files), Options{Comparing: true}, want)
	}
	for link, target := range map[string]string{"t": outside, "more.tf": filepath.Join(outside, "main.tf")} {
		folder := folderOf(t, tree{"main.tf": call("a", "./t")})
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip(err)
		}
		wantImportError(t, folder, Options{}, "lies outside the repository")
	}
}

func TestTerraformReachesAcrossItsRepository(t *testing.T) {
	folder := folderOf(t, tree{
		".git": "", "env/prod/main.tf": call("a", "../../t", `name = "notes"`), "t/main.tf": tableModule,
	})
	model, err := Read(t.Context(), filepath.Join(folder, "env", "prod"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantTables(t, model, "module.a.aws_dynamodb_table.main notes")
}

func TestTerraformMoves(t *testing.T) {
	const table = "aws_dynamodb_table.main"
	for _, c := range []struct {
		root string
		want tree
	}{
		{tableResource(`"notes"`, ""), tree{table + "[0]": table}},
		{tableResource(`"notes"`, "count = 1"), tree{table: table + "[0]"}},
		{
			tableResource(`"notes"`, "count = 1") + moved("x.a", "x.b") + moved("x.b", table),
			tree{"x.a[0]": table + "[0]", "x.b[0]": table + "[0]"},
		},
		{
			tableResource(`"notes"`, `for_each = toset(["k"])`) + moved(table+"[0]", table+`["k"]`),
			tree{table + "[0]": table + `["k"]`},
		},
		{
			call("new", "./t", "count = 1", `name = "notes"`) + moved("module.old", "module.new[0]"),
			tree{
				"module.old." + table: "module.new[0]." + table, "module.old.x.first": "module.new[0]." + table,
				"module.new[0].x.first": "module.new[0]." + table,
			},
		},
	} {
		got := compared(t, tree{"main.tf": c.root, "t/main.tf": tableModule + moved("x.first", table)}).Moves
		if !maps.Equal(got, c.want) {
			t.Errorf("%s\ngot %v, want %v", c.root, got, c.want)
		}
	}
}

func TestTerraformReleases(t *testing.T) {
	removed := func(from string, destroy bool) string {
		return fmt.Sprintf("removed {\nfrom = %s\nlifecycle { destroy = %t }\n}\n", from, destroy)
	}
	model := compared(t, tree{"main.tf": removed("aws_dynamodb_table.kept", false) +
		removed("aws_dynamodb_table.gone", true) + removed("module.m.aws_dynamodb_table.t", false)})
	for address, want := range map[string]bool{
		"aws_dynamodb_table.kept[1]": true, `module.m["a.b"].aws_dynamodb_table.t`: true,
		"aws_dynamodb_table.gone": false, "aws_dynamodb_table.kept_too": false,
	} {
		if model.Releases(address) != want {
			t.Errorf("Releases(%s) is not %t", address, want)
		}
	}
}

func TestTerraformUnmodelled(t *testing.T) {
	of := func(more, locals string) tree {
		return compared(t, tree{"main.tf": tableResource(`"notes"`, more) + "locals {\n" + locals + "\n}"}).
			Tables[0].Unmodelled
	}
	policy := func(label, text string) tree {
		return compared(t, tree{"main.tf": tableResource("each.key", `for_each = toset(["one", "two"])`) + fmt.Sprintf(`
			resource "aws_dynamodb_resource_policy" %q {
				for_each = aws_dynamodb_table.main
				resource_arn = aws_dynamodb_table.main[each.key].arn
				policy = %q
			}`, label, text)}).Tables[1].Unmodelled
	}
	const key = "server_side_encryption {\nenabled = true\nkms_key_arn = local.key\n}"
	for _, c := range []struct {
		a, b tree
		same bool
	}{
		{of("x {\na = 7\nb = [1]\n}", ""), of("x {\nb = [ 1, ] # one\na = local.a\n}", `a = "7"`), true},
		{of("x { a = 1 }\nx { a = 2 }", ""), of("x { a = 2 }\nx { a = 1 }", ""), true},
		{of("x = f(y.a, y.b)", ""), of("x = f(\ny.a, /* and */ y.b,\n)", ""), true},
		{of("", ""), of("depends_on = [y.a]\ntimeouts { create = \"1m\" }", ""), true},
		{of("", ""), of("point_in_time_recovery { recovery_period_in_days = 35 }", ""), true},
		{of("", ""), of("point_in_time_recovery { recovery_period_in_days = 7 }", ""), false},
		{policy("a", "allow"), policy("b", "allow"), true},
		{policy("a", "allow"), policy("a", "deny"), false},
		{of("x { a = 1 }", ""), of("x { a = 2 }", ""), false},
		{of("x = f(local.a)", "a = 1"), of("x = f(local.a)", "a = 2"), false},
		{of(key, "key = aws_kms_key.a.arn"), of(key, "key = aws_kms_key.b.arn"), false},
	} {
		if maps.Equal(c.a, c.b) != c.same {
			t.Errorf("%v and %v: want equal to be %t", c.a, c.b, c.same)
		}
	}
}

func TestTerraformVariableFiles(t *testing.T) {
	folder := folderOf(t, tree{
		"main.tf": tableResource(`join("-", [var.a, var.b, var.c, var.d, var.e, var.f])`, "") +
			`variable "a" { default = "default" }`,
		"terraform.tfvars":      "b = \"plain\"\nc = \"no\"",
		"terraform.tfvars.json": `{"c": "json", "d": "no"}`,
		"z.auto.tfvars.json":    `{"d": "auto", "e": "auto", "f": "auto"}`,
		"env/one.tfvars":        "e = \"one\"\nf = \"no\"",
		"env/two.json":          `{"f": "two"}`,
	})
	model, err := Read(t.Context(), folder, Options{})
	if err != nil || len(model.Warnings) != 1 ||
		!strings.Contains(model.Warnings[0], "the default of var.a, and did not read env/one.tfvars") {
		t.Errorf("got %v, %v, want a warning of the file", model, err)
	}
	files := []string{filepath.Join(folder, "env", "one.tfvars"), filepath.Join(folder, "env", "two.json")}
	if model, err = Read(t.Context(), folder, Options{VarFiles: files}); err != nil || model.Warnings != nil {
		t.Fatalf("got %v, %v", model, err)
	}
	wantTables(t, model, "aws_dynamodb_table.main default-plain-json-auto-one-two")
}

func TestEachSideHasItsOwnVariableFile(t *testing.T) {
	main := tableResource("var.name", "")
	t.Chdir(folderOf(t, tree{
		"old/main.tf": main, "old/env/prod.tfvars": `name = "was"`, "prod.tfvars": `name = "shared"`,
		"new/main.tf": main, "new/env/prod.tfvars": `name = "will"`,
	}))
	for _, c := range []struct{ side, file, want string }{
		{"old", "env/prod.tfvars", "was"}, {"new", "env/prod.tfvars", "will"},
		{"old", "new/env/prod.tfvars", "was"}, {"new", "new/env/prod.tfvars", "will"},
		{"old", "prod.tfvars", "shared"},
	} {
		model, err := Read(t.Context(), c.side, Options{Comparing: true, VarFiles: []string{c.file}})
		if err != nil {
			t.Fatal(err)
		}
		wantTables(t, model, "aws_dynamodb_table.main "+c.want)
	}
}

func TestTerraformTakesAnyReferenceAndOverrides(t *testing.T) {
	wantTables(t, compared(t, tree{
		"main.tf":     tableResource(`"lost"`, "") + `variable "parts" { type = list(string) }`,
		"override.tf": `resource "aws_dynamodb_table" "main" { name = "${var.parts[1]}-${data.aws_region.here.name}" }`,
	}, value.Attribute{Name: "data.aws_region.here.name", Value: value.String("west")},
		value.Attribute{Name: "parts", Value: value.String(`["a", "b"]`)}), "aws_dynamodb_table.main b-west")
}

func TestTerraformSeparateResources(t *testing.T) {
	table := compared(t, tree{
		"main.tf": strings.Replace(tableResource(`"notes"`, "read_capacity = 1\nwrite_capacity = 2\n"+
			"warm_throughput { read_units_per_second = 15000 }"), "PAY_PER_REQUEST", "PROVISIONED", 1),
		"index.tf": `resource "aws_dynamodb_global_secondary_index" "by" {
			table_name = aws_dynamodb_table.main.name
			index_name = "by_day"
			key_schema {
				attribute_name = "day"
				attribute_type = "N"
				key_type = "HASH"
			}
			projection { projection_type = "KEYS_ONLY" }
			provisioned_throughput {
				read_capacity_units = 3
				write_capacity_units = 4
			}
		}
		resource "aws_appautoscaling_target" "all" {
			for_each = { "table:Read" = "", "index:Write" = "/index/by_day" }
			service_namespace = "dynamodb"
			resource_id = "table/${aws_dynamodb_table.main.id}${each.value}"
			scalable_dimension = "dynamodb:${each.key}CapacityUnits"
			max_capacity = 90
		}`,
	}).Tables[0].Definition
	want := schema.Limits{Warm: schema.Throughput{Read: 15000}, Scaled: schema.Throughput{Read: 90}}
	if table.Options.Limits != want || table.Throughput != (schema.Throughput{Read: 1, Write: 2}) {
		t.Errorf("got %+v and %+v", table.Options.Limits, table.Throughput)
	}
	if ix := table.Indexes[0]; ix.Key.Attributes[0] != (schema.Attribute{Name: "day", Kind: value.KindNumber}) ||
		ix.Throughput != (schema.Throughput{Read: 3, Write: 4}) || ix.Limits.Scaled != (schema.Throughput{Write: 90}) {
		t.Errorf("got %+v", ix)
	}
}

func TestTerraformRegistryModule(t *testing.T) {
	for flags, label := range map[string]string{
		"":                           "this",
		"autoscaling_enabled = true": "autoscaled",
		"autoscaling_enabled = true\nignore_changes_global_secondary_index = true": "autoscaled_gsi_ignore",
	} {
		model := compared(t, tree{"main.tf": call("m", "terraform-aws-modules/dynamodb-table/aws", flags, `
			name = "notes"
			hash_key = "id"
			billing_mode = "PROVISIONED"
			read_capacity = 2
			write_capacity = 2
			attributes = [{ name = "id", type = "S" }, { name = "day", type = "N" }]
			global_secondary_indexes = [
				{ name = "by_day", hash_key = "day", projection_type = "ALL", read_capacity = 1, write_capacity = 1 },
			]
			autoscaling_read = { max_capacity = 30, target_value = 50 }
			autoscaling_indexes = { by_day = { read_max_capacity = 8, write_max_capacity = 9 } }
			restore_source_name = "old"`)})
		wantTables(t, model, "module.m.aws_dynamodb_table."+label+"[0] notes")
		table := model.Tables[0]
		got := [2]schema.Throughput{table.Definition.Options.Limits.Scaled, table.Definition.Indexes[0].Limits.Scaled}
		want := [2]schema.Throughput{{Read: 30}, {Read: 8, Write: 9}}
		ignored := table.Definition.Options.Resource.IgnoreChanges
		if strings.Contains(ignored, "read_capacity") != (flags != "") ||
			strings.Contains(ignored, "global_secondary_index") != strings.Contains(flags, "ignore") {
			t.Errorf("%s ignores %s", label, ignored)
		}
		if flags == "" {
			want = [2]schema.Throughput{}
		}
		if got != want || !maps.Equal(table.Unmodelled, tree{"restore_source_name": `"old"`}) ||
			len(model.Warnings) != 1 {
			t.Errorf("%s: got %v, %v, %q", label, got, table.Unmodelled, model.Warnings)
		}
	}
	wantImportError(t, folderOf(t, tree{"main.tf": "\n" + call("m", "terraform-aws-modules/dynamodb-table/aws")}),
		Options{}, "main.tf:2: module.m has no hash_key")
}

func TestTerraformCloudPosse(t *testing.T) {
	label := call("label", "cloudposse/label/null", `namespace = "Acme"`, `stage = "dev"`)
	read := func(arguments string) *Model {
		return compared(t, tree{"main.tf": label +
			call("m", "git::https://github.com/cloudposse/terraform-aws-dynamodb.git", `hash_key = "id"`,
				`name = "my_notes"`, "context = module.label.context", arguments)})
	}
	for arguments, name := range map[string]string{
		"":                                "acme-dev-mynotes",
		`attributes = ["v2", "V2"]`:       "acme-dev-mynotes-v2",
		`table_name = "Own"`:              "Own",
		"delimiter = \".\"\nstage = \"\"": "acme.mynotes",
		`label_order = ["name", "stage"]`: "mynotes-dev",
		`label_value_case = "upper"`:      "ACME-DEV-MYNOTES",
		"id_length_limit = 16":            "acme-dev-mynotes",
	} {
		wantTables(t, read(arguments), "module.m.aws_dynamodb_table.default[0] "+name)
	}
	wantTables(t, read("enabled = false"))
	wantImportError(t, folderOf(t, tree{
		"main.tf": call("m", "cloudposse/dynamodb/aws", `hash_key = "id"`, `name = "long-name"`, "id_length_limit = 8"),
	}), Options{}, "main.tf:1: cannot resolve name: there is no value for id_cut_to_id_length_limit()")
	model := read("enable_autoscaler = true")
	table := model.Tables[0].Definition
	tags := []schema.Tag{
		{Key: "Name", Value: "acme-dev-mynotes"}, {Key: "Namespace", Value: "acme"}, {Key: "Stage", Value: "dev"},
	}
	if o := table.Options; o.TTL != "Expires" || !o.PointInTimeRecovery || o.Encryption != schema.ManagedKey ||
		o.Limits.Scaled.Write != 20 || table.Throughput.Read != 5 || !slices.Equal(o.Tags, tags) ||
		model.Warnings != nil {
		t.Errorf("got %+v, %q", table, model.Warnings)
	}
}

func TestTerraformJSONSyntax(t *testing.T) {
	text := `{"variable": {"keys": {"type": "list(string)", "default": ["id"]}},
		"moved": [{"from": "x.old", "to": "aws_dynamodb_table.main"}],
		"resource": {"aws_dynamodb_table": {"main": {"//": "a comment",
			"name": "${lower(\"NOTES\")}-1", "billing_mode": "PAY_PER_REQUEST", "hash_key": "${var.keys[0]}",
			"dynamic": {"attribute": {"for_each": "${var.keys}",
				"content": {"name": "${attribute.value}", "type": "S"}}},
			"ttl": [{"enabled": true, "attribute_name": "until"}], "lifecycle": {"ignore_changes": ["tags"]}}}}}`
	model := compared(t, tree{"main.tf.json": text})
	wantTables(t, model, "aws_dynamodb_table.main notes-1")
	if o := model.Tables[0].Definition.Options; o.TTL != "until" || o.Resource.IgnoreChanges != "[tags]" ||
		model.Moves["x.old"] == "" || model.Warnings != nil {
		t.Errorf("got %+v", model)
	}
	deep := strings.Repeat("[", 200) + strings.Repeat("]", 200)
	for want, bad := range map[string]string{
		"main.tf.json:4: cannot resolve hash_key": strings.Replace(text, "var.keys[0]", "var.unset", 1),
		"main.tf.json:2: this is not JSON":        "{\n,}",
		"must hold one JSON object":               "[]",
		"nested more than 100":                    `{"locals": {"a": ` + deep + "}}",
	} {
		wantImportError(t, folderOf(t, tree{"main.tf.json": bad}), Options{}, want)
	}
}

func TestTerraformShow(t *testing.T) {
	const values = `{"root_module": {"child_modules": [{"resources": [
		{"address": "module.m.data.aws_dynamodb_table.t", "mode": "data", "type": "aws_dynamodb_table", "name": "t"},
		{"address": "module.m.aws_dynamodb_table.t[0]", "mode": "managed", "type": "aws_dynamodb_table", "name": "t",
		"values": {"name": "notes", "arn": "a", "billing_mode": "PAY_PER_REQUEST", "hash_key": "${id}",
			"range_key": null,
			"read_capacity": 0, "write_capacity": 0, "attribute": [{"name": "${id}", "type": "S"}], "import_table": [],
			"stream_enabled": false, "stream_view_type": "", "ttl": [{"enabled": false, "attribute_name": ""}],
			"region": "eu-west-1", "point_in_time_recovery": [{"enabled": true, "recovery_period_in_days": 35}],
			"timeouts": null, "tags": {},
			"global_secondary_index": [{"name": "again", "hash_key": "${id}", "range_key": "",
				"key_schema": [{"attribute_name": "${id}", "key_type": "HASH"}], "projection_type": "ALL",
				"non_key_attributes": [], "read_capacity": 0}]}}]}]}}`
	plan := func(unknown string) string {
		return `{"format_version": "1.2", "planned_values": ` + values + `, "resource_changes": [
			{"address": "module.m.aws_dynamodb_table.t[0]", "previous_address": "x.old", "mode": "managed",
				"type": "aws_dynamodb_table", "change": {"actions": ["no-op"], "after_unknown": {` + unknown + `}}},
			{"address": "x.kept", "mode": "managed", "type": "aws_dynamodb_table", "change": {"actions": ["forget"]}}]}`
	}
	folder := folderOf(t, tree{
		"state.json": `{"format_version": "1.0", "values": ` + values + "}", "plan.json": plan(`"arn": true`),
		"vague.json": plan(`"global_secondary_index": [{"key_schema": true, "range_key": true}]`),
		"other.json": `{"format_version": "1.0", "valid": true}`,
	})
	for _, name := range []string{"state.json", "plan.json"} {
		model, err := Read(t.Context(), filepath.Join(folder, name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantTables(t, model, "module.m.aws_dynamodb_table.t[0] notes")
		table, planned := model.Tables[0], name == "plan.json"
		if table.Definition.Indexes[0].Key.Attributes[0].Name != "${id}" || len(table.Unmodelled) > 0 ||
			model.Warnings != nil || model.Releases("x.kept") != planned || (model.Moves["x.old"] != "") != planned {
			t.Errorf("%s: got %+v", name, model)
		}
	}
	wantImportError(t, filepath.Join(folder, "vague.json"), Options{}, "does not know the range_key")
	wantImportError(t, filepath.Join(folder, "other.json"), Options{Comparing: true}, "neither a state nor a plan")
}

// In a plan, a table lists an index of another resource as it was before.
func TestAPlanChangesWhatItsTableDoesNotShow(t *testing.T) {
	read := func(resource, change string) Table {
		t.Helper()
		folder := folderOf(t, tree{"plan.json": `{"format_version": "1.2", "planned_values": {"root_module": {
			"resources": [` + resource + `
			{"address": "aws_dynamodb_table.t", "mode": "managed", "type": "aws_dynamodb_table", "name": "t",
			"values": {"name": "notes", "billing_mode": "PAY_PER_REQUEST", "hash_key": "id",
				"attribute": [{"name": "id", "type": "S"}, {"name": "day", "type": "S"}],
				"global_secondary_index": [{"name": "by_day", "hash_key": "day", "projection_type": "ALL"}]}}]}},
			"resource_changes": [{"address": "aws_dynamodb_table.t", "mode": "managed", ` + change + `}]}`})
		model, err := Read(t.Context(), filepath.Join(folder, "plan.json"), Options{Comparing: true})
		if err != nil || model.Warnings != nil {
			t.Fatal(model, err)
		}
		return model.Tables[0]
	}
	const index = `"type": "aws_dynamodb_global_secondary_index"`
	const names = `"table_name": "notes", "index_name": "by_day"`
	deleted := index + `, "change": {"actions": ["delete"], "before": {` + names + `}}`
	if got := read("", deleted).Definition.Indexes; len(got) != 0 {
		t.Errorf("a deleted index is read as %+v", got)
	}
	changed := read(`{"mode": "managed", `+index+`, "values": {`+names+`,
		"projection": [{"projection_type": "KEYS_ONLY"}],
		"key_schema": [{"attribute_name": "day", "attribute_type": "N", "key_type": "HASH"}]}},`,
		index+`, "change": {"actions": ["update"]}`).Definition.Indexes
	if len(changed) != 1 || changed[0].Projection.All || changed[0].Key.Attributes[0].Kind != value.KindNumber {
		t.Errorf("a changed index is read as %+v", changed)
	}
	for actions, want := range map[string]bool{`"delete", "create"`: true, `"update"`: false} {
		change := `"type": "aws_dynamodb_table", "change": {"actions": [` + actions + "]}"
		if got := read("", change).Replacement.Planned; got != want {
			t.Errorf("after %s, whether the table is replaced is %t", actions, got)
		}
	}
}

// Were each call to walk the whole collection, this would be over the limit on work.
func TestTerraformPicksFromALargeCollection(t *testing.T) {
	model := compared(t, tree{"main.tf": `locals {
		keys = flatten([for a in range(40) : [for b in range(50) : "key-${a}-${b}"]])
		names = { for key in local.keys : key => "${key}-${format("%090d", 0)}" if key != "key-0-0" }
	}
	` + tableResource(`lookup(local.names, element(local.keys, count.index + 1), "other")`, "count = 2000")})
	if first, last := model.Tables[0].Definition.Name, model.Tables[1999].Definition.Name; last != "other" ||
		!strings.HasPrefix(first, "key-0-1-0") {
		t.Errorf("got %s to %s", first, last)
	}
}

func BenchmarkTerraformTables(b *testing.B) {
	for _, count := range []int{200, 2000} {
		var text strings.Builder
		for i := range count / 4 {
			name := func(kind string) string { return fmt.Sprintf(`name = "%s-%d"`, kind, i) }
			label := fmt.Sprint("t", i)
			text.WriteString(strings.Replace(tableResource(`"plain-`+label+`"`, ""), "main", label, 1) +
				moved("x."+label, "aws_dynamodb_table."+label) + call("local_"+label, "./t", name("local")) +
				call("posse_"+label, "cloudposse/dynamodb/aws", name("posse"), `hash_key = "id"`))
		}
		text.WriteString(call("many", "terraform-aws-modules/dynamodb-table/aws", fmt.Sprint("count = ", count/4),
			`name = "many-${count.index}"`, `hash_key = "id"`, `attributes = [{ name = "id", type = "S" }]`))
		folder := folderOf(b, tree{"main.tf": text.String(), "t/main.tf": tableModule})
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				model, err := Read(b.Context(), folder, Options{Comparing: true})
				if err != nil || len(model.Tables) != count {
					b.Fatal(err)
				}
			}
		})
	}
}
