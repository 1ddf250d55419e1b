package change_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
)

// files has the text of each file of a side, by its path.
type files map[string]string

// shownFile is a side of its own, and not part of a folder.
const shownFile = "shown.json"

func (f files) read(t *testing.T) *model.Model {
	t.Helper()
	side := t.TempDir()
	for name, text := range f {
		path := filepath.Join(side, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	if f[shownFile] != "" {
		side = filepath.Join(side, shownFile)
	}
	m, err := model.Read(t.Context(), side, model.Options{Comparing: true})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

type deployment struct {
	old, next files
	want      string // as for expect
}

func expectEach(t *testing.T, via change.Tool, cases map[string]deployment) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expectOf(t, via, c.old.read(t), c.next.read(t), c.want) })
	}
}

func tf(blocks ...string) files { return files{"main.tf": strings.Join(blocks, "")} }

func provider(region string, lines ...string) string {
	return block(`provider "aws"`, append(lines, "region = "+region)...)
}

// shown is a state of the plain table in Ireland or, if there are actions, a plan.
func shown(member, actions string) files {
	const resource = `"address": "aws_dynamodb_table.orders", "type": "aws_dynamodb_table", "name": "orders"`
	values := `{"root_module": {"resources": [{` + member + resource + `, "values": {"name": "orders",
		"arn": "arn:aws:dynamodb:eu-west-1:111122223333:table/orders", "billing_mode": "PAY_PER_REQUEST",
		"hash_key": "pk", "range_key": "sk", "attribute": [{"name": "pk", "type": "S"}, {"name": "sk", "type": "S"}]}}]}}`
	if actions == "" {
		return files{shownFile: `{"format_version": "1.0", "values": ` + values + "}"}
	}
	return files{shownFile: `{"format_version": "1.2", "planned_values": ` + values +
		`, "resource_changes": [{` + resource + `, "change": {"actions": ` + actions + "}}]}"}
}

func TestWhereTerraformPutsATable(t *testing.T) {
	const ireland, london = `"eu-west-1"`, `"eu-west-2"`
	plain, state := table{}.terraform(), shown("", "")
	aliased, pinned := table{hcl: "provider = aws.data"}.terraform(), table{hcl: "region = " + ireland}.terraform()
	inModule := func(passed string) files {
		return files{"db/main.tf": plain, "main.tf": provider(ireland) + provider(london, `alias = "uk"`) +
			block(`module "db"`, `source = "./db"`, passed)}
	}
	fromFile := func(region string) files {
		side := tf(`variable "region" {}`+"\n", provider("var.region"), plain)
		if region != "" {
			side["terraform.tfvars"] = "region = " + region
		}
		return side
	}
	inJSON := files{"main.tf": plain, "aws.tf.json": `{"provider": {"aws": [{"region": "eu-west-2"}]}}`}
	expectEach(t, change.Terraform, map[string]deployment{
		"provider's Region":  {tf(provider(ireland), plain), tf(provider(london), plain), "destroys:eu-west-2"},
		"in JSON":            {tf(provider(ireland), plain), inJSON, "destroys:eu-west-2"},
		"in a variable file": {fromFile(ireland), fromFile(london), "destroys:eu-west-2"},
		"into a variable":    {tf(provider(ireland), plain), fromFile(ireland), "none"},
		"into an unknown":    {tf(provider(ireland), plain), fromFile(""), "destroys:var.region"},
		"pinned as it was":   {tf(provider(ireland), plain), tf(provider(ireland), pinned), "none"},
		"without a provider": {tf(provider(ireland), plain), tf(plain), "none"},
		"given an alias":     {tf(provider(ireland), plain), tf(provider(ireland, `alias = "data"`), aliased), "none"},
		"another profile": {
			tf(provider(ireland), plain), tf(provider(ireland, `profile = "prod"`), plain), "disrupts:profile",
		},
		"passed to a module": {inModule(""), inModule("providers = { aws = aws.uk }"), "destroys:eu-west-2"},
		"passed as it was":   {inModule(""), inModule("providers = { aws = aws }"), "none"},
		"state and alias":    {state, tf(provider(ireland, `alias = "data"`), aliased), "none"},
		"state and pinned":   {state, tf(pinned), "none"},
		"state and unknown":  {state, fromFile(""), "none"},
		"state elsewhere":    {state, tf(provider(london), plain), "destroys:eu-west-2"},
	})
}

func TestWhatMakesTerraformReplaceATable(t *testing.T) {
	const replace = `["delete", "create"]`
	plain := table{}.terraform()
	triggered := func(reference, revision string) files {
		return tf(table{hcl: block("lifecycle", "replace_triggered_by = ["+reference+"]")}.terraform(),
			block("locals", "revision = "+revision), block(`resource "terraform_data" "v"`, "input = local.revision"))
	}
	const whole, part = "terraform_data.v", "terraform_data.v[count.index].output"
	expectEach(t, change.Terraform, map[string]deployment{
		"trigger at rest":     {triggered(whole, "1"), triggered(whole, "1"), "none"},
		"trigger fired":       {triggered(whole, "1"), triggered(whole, "2"), "destroys:terraform_data.v changes"},
		"by an attribute":     {triggered(part, "1"), triggered(part, "2"), "destroys:terraform_data.v changes"},
		"trigger added":       {tf(plain), triggered(whole, "1"), "disrupts:does not show"},
		"trigger removed":     {triggered(whole, "1"), tf(plain), "none"},
		"tainted":             {shown(`"tainted": true, `, ""), tf(plain), "destroys:tainted"},
		"planned":             {shown("", ""), shown("", replace), "destroys:Every item is lost"},
		"planned, for a key":  {tf(table{sort: "at S"}.terraform()), shown("", replace), "destroys:key"},
		"planned, not in OLD": {tf(), shown("", replace), "destroys:it exists"},
		"not planned":         {shown("", ""), shown("", `["no-op"]`), "none"},
	})
}

func TestTerraformsImports(t *testing.T) {
	const index = "aws_dynamodb_global_secondary_index"
	plain, readdressed := table{}.terraform(), table{id: "sales"}.terraform()
	into := func(address string) string { return block("import", "to = "+address, `id = "orders"`) }
	released := block("removed", "from = aws_dynamodb_table.orders", block("lifecycle", "destroy = false"))
	sales, each := into("aws_dynamodb_table.sales"), table{hcl: `for_each = toset(["a"])`}.terraform()
	separate := block(`resource "`+index+`" "a"`, `table_name = "orders"`, `index_name = "by_a"`,
		block("key_schema", `attribute_name = "a"`, `key_type = "HASH"`, `attribute_type = "S"`),
		block("projection", `projection_type = "ALL"`))
	expectEach(t, change.Terraform, map[string]deployment{
		"unseen":       {tf(), tf(readdressed, sales), "disrupts:existing table"},
		"for each":     {tf(), tf(each, into("aws_dynamodb_table.orders[each.key]")), "disrupts:existing table"},
		"by a plan":    {tf(), shown("", `["update"], "importing": {"id": "orders"}`), "disrupts:existing table"},
		"of another":   {tf(), tf(plain, sales), "safe"},
		"as a move":    {tf(plain), tf(released, readdressed, sales), "none"},
		"and rekeyed":  {tf(plain), tf(released, table{id: "sales", sort: "at S"}.terraform(), sales), "destroys:key"},
		"not released": {tf(plain), tf(readdressed, sales), "destroys"},
		"an index":     {tf(with(byA).terraform()), tf(plain, separate, into(index+".a")), "none"},
	})
}

func TestWhereCloudFormationPutsATable(t *testing.T) {
	const queue = "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}"
	const replica = "  Copy: {Type: 'Custom::DynamoDBReplica', Properties: {TableName: !Ref orders, Region: eu-west-1}}"
	plain, unnamed := table{}.template(), table{name: generated}.template()
	retained := table{name: generated, resource: "DeletionPolicy: Retain"}.template()
	service := func(name, provider, template string) files {
		return files{"serverless.yml": "service: " + name + "\nprovider: {" + provider + "}\nresources:\n  " +
			strings.ReplaceAll(template, "\n", "\n  ")}
	}
	stacks := func(a, b string) files {
		return files{"cdk.out/A.template.json": "#\n" + a, "cdk.out/B.template.json": "#\n" + b}
	}
	nested := func(id, template string) files {
		return files{"db/table.yaml": template, "template.yaml": "Resources: {" + id +
			": {Type: 'AWS::Serverless::Application', Properties: {Location: db/table.yaml}}}"}
	}
	sam := func(overrides string) files {
		return files{"template.yaml": plain, "samconfig.toml": "parameter_overrides = " + overrides}
	}
	shop, rekeyed := service("shop", "", plain), table{name: generated, sort: "at S"}.template()
	expectEach(t, change.CloudFormation, map[string]deployment{
		"to another file":  {files{"a.yaml": plain}, files{"a.yaml": queue, "b.yaml": plain}, "destroys:a.yaml becomes"},
		"file renamed":     {files{"a.yaml": plain}, files{"b.yaml": plain}, "none"},
		"to another stack": {stacks(plain, queue), stacks(queue, plain), "destroys:Every item is lost"},
		"protected":        {stacks(protected.template(), queue), stacks(queue, plain), "rejected:name is taken"},
		"retained":         {stacks(retained, queue), stacks(queue, retained), "destroys:no longer used"},
		"service renamed":  {shop, service("store", "", plain), "rejected:name is taken"},
		"another stage": {
			service("shop", "", unnamed), service("shop", "stage: prod", unnamed), "destroys:no longer used",
		},
		"stack's name kept": {shop, service("store", "stackName: shop-dev", plain), "none"},
		"service's Region":  {shop, service("shop", "region: eu-west-1", plain), "destroys:eu-west-1"},
		"nested, rekeyed":   {nested("Db", unnamed), nested("Db", rekeyed), "destroys:key"},
		"nested, renamed":   {nested("Db", unnamed), nested("Data", unnamed), "destroys:Data/orders"},
		"SAM's parameters":  {sam(`"Stage=a"`), sam(`"Stage=b"`), "disrupts:SAM"},
		"the CDK's replica": {stacks(plain+replica, queue), stacks(plain, queue), "disrupts:replica in eu-west-1"},
		"retained, succeeded": {
			files{"a.yaml": retained}, files{"a.yaml": table{id: "sales", name: generated, sort: "at S"}.template()},
			"destroys:left behind",
		},
	})
}

func TestADefinitionThatDynamoDBRefuses(t *testing.T) {
	plain := table{}.template()
	unused := strings.Replace(plain, "Definitions: [", "Definitions: [{AttributeName: a, AttributeType: S},", 1)
	listed := with(index{name: "by_a", key: "a S", projection: "KEYS_ONLY, NonKeyAttributes: [b]"})
	for name, c := range map[string][3]string{
		"unused attribute": {plain, unused, "rejected:in no key"},
		"in a new table":   {"Resources: {}", unused, "rejected:in no key"},
		"as it was":        {unused, unused, "none"},
		"no billing mode":  {plain, strings.Replace(plain, "BillingMode: PAY_PER_REQUEST, ", "", 1), "rejected:billing"},
		"index's capacity": {
			table{capacity: 5}.template(), table{capacity: 5, indexes: []index{byA}}.template(), "rejected:no capacity",
		},
		"attributes listed": {plain, listed.template(), "rejected:lists attributes"},
		"index's name":      {plain, with(index{name: "ix", key: "a S"}).template(), "rejected:3 to 255"},
		"short logical id":  {"Resources: {}", table{id: "T", name: generated}.template(), "safe"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, change.CloudFormation, "t.yaml", c[0], c[1], c[2]) })
	}
	attribute := block("attribute", `name = "a"`, `type = "S"`)
	ignored := table{hcl: attribute + block("lifecycle", "ignore_changes = [global_secondary_index]")}
	expect(t, change.Terraform, "t.tf", table{}.terraform(), table{hcl: attribute}.terraform(), "rejected:in no key")
	expect(t, change.Terraform, "t.tf", with(byA).terraform(), ignored.terraform(), "none")
}
