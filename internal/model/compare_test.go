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

const (
	byID = "AttributeDefinitions: [{AttributeName: id, AttributeType: S}], " +
		"KeySchema: [{AttributeName: id, KeyType: HASH}]"
	indexByID = "IndexName: again, KeySchema: [{AttributeName: id, KeyType: HASH}], Projection: {ProjectionType: ALL}"
	fiveUnits = "ProvisionedThroughput: {ReadCapacityUnits: 5, WriteCapacityUnits: 5}"
)

// rooms is a member of Resources: a table on demand, with more properties and more attributes.
func rooms(properties, attributes string) string {
	return "Rooms: {Type: AWS::DynamoDB::Table, Properties: {BillingMode: PAY_PER_REQUEST, " + byID + ", " +
		properties + "}, " + attributes + "}"
}

func stackOf(resources ...string) string {
	return "Resources: {" + strings.Join(resources, ", ") + "}\n" +
		"Parameters: {Stage: {Type: String}}\n" +
		"Conditions: {Live: !Equals [!Ref Stage, prod], Irish: !Equals [!Ref 'AWS::Region', eu-west-1]}\n"
}

func side(t *testing.T, text string, given ...value.Attribute) *Model {
	t.Helper()
	model, err := decode("m", []byte(text), Options{Comparing: true, Given: given})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestAComparisonNamesWhatItCannotResolve(t *testing.T) {
	const service = "service: inn\nresources:\n  "
	for name, c := range map[string]struct{ text, variable string }{
		"name":       {stackOf(rooms("TableName: !Sub '${AWS::StackName}-${Stage}'", "")), "Stage"},
		"choice":     {stackOf(rooms("TableName: !If [Irish, one, two]", "")), "AWS::Region"},
		"condition":  {stackOf(rooms("", "Condition: Live")), "Stage"},
		"policy":     {stackOf(rooms("", "DeletionPolicy: !If [Live, Retain, Delete]")), "Stage"},
		"option":     {stackOf(rooms("DeletionProtectionEnabled: !If [Live, true, false]", "")), "Stage"},
		"tag":        {stackOf(rooms("Tags: [{Key: stage, Value: !Ref Stage}]", "")), "Stage"},
		"unmodelled": {stackOf(rooms("KinesisStreamSpecification: {StreamArn: !Ref Stage}", "")), "Stage"},
		"loop":       {stackOf("'Fn::ForEach::All': [X, !Split [',', !Ref Stage], {}]"), "Stage"},
		"part":       {service + "- ${file(tables.js)}", "file(tables.js)"},
		"default":    {service + "Resources: {" + rooms(`TableName: "${ssm:/name, 'x'}"`, "") + "}", "ssm:/name"},
	} {
		_, err := decode("m", []byte(c.text), Options{Comparing: true})
		if want := "--var " + c.variable + "=VALUE"; !errors.Is(err, diag.Import) ||
			!strings.Contains(diag.From(err, diag.Import).Hint, want) {
			t.Errorf("%s: got %v, want the hint %s", name, err, want)
		}
	}
}

func TestAnImportDoesNotGuess(t *testing.T) {
	wantRefusal(t, stackOf(rooms("", "Condition: Live")), diag.Import,
		"cannot resolve the condition Live of Rooms: the parameter Stage has no Default")
	model, err := decode("m", []byte(stackOf(rooms("", "DeletionPolicy: !If [Live, Retain, Delete]"))), Options{})
	if err != nil || model.Tables[0].Definition.Options.Resource.DeletionPolicy != "" ||
		!strings.Contains(strings.Join(model.Warnings, ""), "WITH (Stage = '...')") {
		t.Errorf("got %v, %v", model, err)
	}
}

func TestWhatOnlyAWSKnowsIsASymbol(t *testing.T) {
	for expression, want := range map[string]string{
		"!Sub '${AWS::StackName}-rooms'":              "${AWS::StackName}-rooms",
		"!Join ['-', [!Ref 'AWS::StackName', rooms]]": "${AWS::StackName}-rooms",
		"!Sub '${Api.Id}-${Api}-${Stage}'":            "${Api.Id}-${Api}-dev",
		"!GetAtt Api.Id":                              "${Api.Id}",
		"!ImportValue rooms":                          "${AWS::import:rooms}",
		"'{{resolve:ssm:/rooms}}'":                    "${AWS::ssm:/rooms}",
	} {
		model := side(t, stackOf("Api: {Type: AWS::AppSync::GraphQLApi}", rooms("TableName: "+expression, "")),
			value.Attribute{Name: "Stage", Value: value.String("dev")})
		table := model.Tables[0]
		if table.Definition.Name != want || table.Definition.Options.Resource.GeneratedName ||
			table.Address != "Rooms" || model.Warnings != nil {
			t.Errorf("%s: got %v, want the name %s", expression, model, want)
		}
	}
}

func TestUnmodelledProperties(t *testing.T) {
	unmodelled := func(properties, attributes string) map[string]string {
		return side(t, stackOf(rooms(properties, attributes))).Tables[0].Unmodelled
	}
	const index = "GlobalSecondaryIndexes: [{" + indexByID + ", ContributorInsightsSpecification: {Enabled: "
	first := unmodelled(index+"True}}], Novel: {A: [1, 2], B: !GetAtt Feed.Arn}, "+
		"StreamSpecification: {StreamViewType: KEYS_ONLY, ResourcePolicy: {A: b}}",
		"UpdatePolicy: {A: b}, Metadata: {A: b}, DependsOn: Feed")
	want := []string{
		"Novel", "StreamSpecification.ResourcePolicy", "UpdatePolicy", "again.ContributorInsightsSpecification",
	}
	if got := slices.Sorted(maps.Keys(first)); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	respelt := unmodelled(`"Novel": {"B": {"Fn::GetAtt": ["Feed", "Arn"]}, "A": ["2", 1]}, `+index+`"true"}}], `+
		"StreamSpecification: {ResourcePolicy: {A: b}, StreamViewType: KEYS_ONLY}", "UpdatePolicy: {A: b}")
	if !maps.Equal(first, respelt) {
		t.Errorf("%v\nis not\n%v", first, respelt)
	}
	if other := unmodelled("Novel: {A: [1, 2], B: !GetAtt Other.Arn}", ""); other["Novel"] == first["Novel"] {
		t.Errorf("two values are both %s", other["Novel"])
	}
}

func TestSizeOfASide(t *testing.T) {
	if model := side(t, stackOf()); len(model.Tables) != 0 || model.Format != CloudFormation {
		t.Errorf("got %v", model)
	}
	if _, err := decode("m", []byte("a: b"), Options{Comparing: true}); !errors.Is(err, diag.Import) {
		t.Errorf("a file that is no definition gave %v", err)
	}
	tables := make([]string, 2000)
	for i := range tables {
		tables[i] = fmt.Sprintf("\n T%d", i) + rooms(fmt.Sprintf("TableName: !Sub '${AWS::StackName}-%d'", i), "")
	}
	if got := len(side(t, stackOf(tables...)).Tables); got != len(tables) {
		t.Errorf("got %d tables", got)
	}
}

func TestScalingAndWarmth(t *testing.T) {
	target := func(id, resource, dimension string, most int) string {
		return fmt.Sprintf("%s: {Type: %s, Properties: {ServiceNamespace: dynamodb, ResourceId: %s, "+
			"ScalableDimension: 'dynamodb:%sCapacityUnits', MaxCapacity: %d}}", id, scalableTarget, resource, dimension, most)
	}
	model, err := decode("m", []byte(stackOf(
		target("A", "!Sub 'table/${Rooms}'", "table:Read", 70),
		target("B", "!Join [/, [table, !Ref Rooms, index, again]]", "index:Write", 80),
		target("C", "!Sub 'table/${AWS::StackName}'", "table:Write", 90),
		"Rooms: {Type: AWS::DynamoDB::Table, Properties: {TableName: !Ref 'AWS::StackName', "+byID+", "+fiveUnits+
			", WarmThroughput: {ReadUnitsPerSecond: 13000}, GlobalSecondaryIndexes: [{"+indexByID+", "+fiveUnits+"}]}}",
	)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	table := model.Tables[0].Definition
	want := schema.Limits{Scaled: schema.Throughput{Read: 70, Write: 90}, Warm: schema.Throughput{Read: 13000}}
	if table.Options.Limits != want || table.Indexes[0].Limits.Scaled != (schema.Throughput{Write: 80}) {
		t.Errorf("got %#v and %#v", table.Options.Limits, table.Indexes[0].Limits)
	}
}

func TestAmplifyTable(t *testing.T) {
	table := side(t, stackOf("Rooms: {Type: Custom::AmplifyDynamoDBTable, Properties: {ServiceToken: !Ref Stage, "+
		"tableName: rooms, billingMode: PAY_PER_REQUEST, allowDestructiveGraphqlSchemaUpdates: true, "+
		"attributeDefinitions: [{attributeName: id, attributeType: S}], "+
		"keySchema: [{attributeName: id, keyType: HASH}], streamSpecification: {streamViewType: KEYS_ONLY}}}")).Tables[0]
	if table.Definition.Name != "rooms" || table.Definition.Options.Stream != schema.KeysOnly ||
		*table.Amplify != (Amplify{MayReplace: true}) || table.Unmodelled != nil {
		t.Errorf("got %v", table)
	}
	if _, err := Write(&table.Definition, "cloudformation"); !errors.Is(err, diag.Unsupported) {
		t.Errorf("writing it as a plain table gave %v", err)
	}
}

func TestARepeatedKeyMattersOnlyToTables(t *testing.T) {
	side(t, stackOf("Mail: {Type: AWS::SQS::Queue, Properties: {A: 1, A: 2}}", rooms("", ""))+"Outputs: {A: 1, A: 2}")
	side(t, `{"Resources": {"Mail": {"Type": "AWS::SQS::Queue", "A": 1, "A": 2}}}`)
	for key, text := range map[string]string{
		"TableName": stackOf(rooms("TableName: one, TableName: two", "")),
		"Type":      stackOf("Mail: {Type: AWS::SQS::Queue, Type: AWS::DynamoDB::Table}"),
		"Rooms":     stackOf("Rooms: {Type: AWS::SQS::Queue}", rooms("", "")),
		"Default":   "Resources: {}\nParameters: {P: {Type: 'AWS::EC2::VPC::Id', Default: a, Default: b}}",
	} {
		wantRefusal(t, text, diag.Import, key+" is given twice")
	}
}

func TestServerlessPartsAreMerged(t *testing.T) {
	table := side(t, `service: inn
custom: {more: {TableName: later, Tags: [{Value: two}, {Key: b, Value: three}]}}
resources:
  - Resources: {`+rooms("TableName: earlier, Tags: [{Key: a, Value: one}], "+
		"StreamSpecification: {StreamViewType: KEYS_ONLY, Novel: a}", "")+`}
  - extensions: {Rooms: {DeletionPolicy: Retain, Properties: {StreamSpecification: {StreamViewType: NEW_IMAGE}}}}
  - Resources: {Rooms: {Properties: "${self:custom.more}"}}
`).Tables[0]
	options := table.Definition.Options
	if table.Definition.Name != "later" || fmt.Sprint(options.Tags) != "[{a two} {b three}]" ||
		options.Stream != schema.NewImage || options.Resource.DeletionPolicy != "Retain" || table.Unmodelled != nil {
		t.Errorf("got %v", table)
	}
	wantRefusal(t, "service: inn\ncustom: {a: {b: '${self:custom.a}'}}\n"+
		"resources: [{Resources: '${self:custom.a}'}, {Resources: '${self:custom.a}'}]", diag.Import,
		"creates no table")
}

func TestFolders(t *testing.T) {
	one, other := stackOf(rooms("TableName: one", "")), stackOf(rooms("TableName: other", ""))
	unnamed, staged := stackOf(rooms("", "")), stackOf(rooms("TableName: !Ref Stage", ""))
	nest := func(id, file, stage string) string {
		return id + ": {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: " + file +
			", Parameters: {Stage: " + stage + "}}}"
	}
	for want, files := range map[string]map[string]string{
		"Rooms=one": {"stack.yaml": one, "queue.yaml": stackOf(), "package.json": "{"},
		"Rooms=other": {
			"serverless.yml": "service: inn\nresources: ${file(b.yml)}", "a.yml": one, "b.yml": other,
		},
		"A/Rooms=one assembly-Prod/B/Rooms=other": {
			"cdk.out/A.template.json": "#\n" + one, "cdk.out/assembly-Prod/B.template.json": "#\n" + other,
			"cdk.out/tree.json": one,
		},
		"A/Rooms=Rooms B/Rooms=B-Rooms": {
			"cdk.out/A.template.json": "#\n" + unnamed, "cdk.out/B.template.json": "#\n" + unnamed,
			"cdk.out/Stale.template.json": "#\n" + one, "cdk.out/manifest.json": `["A.template.json", "B.template.json"]`,
		},
		"Inn/Rooms=east Lodge/Deep/Rooms=west": {
			"stack.yaml": stackOf(nest("Inn", "db.yaml", "east"), nest("Lodge", "./more/lodge.yaml", "west")),
			"db.yaml":    staged, "more/lodge.yaml": stackOf(nest("Deep", "../db.yaml", "!Ref Stage")),
		},
		"or they nest each other": {"stack.yaml": stackOf(nest("Again", "stack.yaml", "x"), rooms("", ""))},
		"cannot read gone.yaml":   {"stack.yaml": stackOf(nest("Inn", "gone.yaml", "x"))},
		"":                        {"stack.yaml": stackOf()},
		"has several definitions: dev.yaml, prod.yaml": {"dev.yaml": one, "prod.yaml": other},
		"has no definition":                            {"notes.txt": one},
		"stack.yaml:1: not valid YAML":                 {"stack.yaml": "Resources: [\n"},
	} {
		dir := t.TempDir()
		for name, text := range files {
			path := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		model, err := Read(t.Context(), dir, Options{Comparing: true})
		if err != nil {
			if want == "" || !errors.Is(err, diag.Import) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			continue
		}
		var got []string
		for _, table := range model.Tables {
			got = append(got, table.Address+"="+table.Definition.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}
