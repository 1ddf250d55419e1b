package model

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

// keyNamed is a template in which the expression names the table's key.
func keyNamed(expression string) string {
	return `Resources:
  Notes:
    Type: AWS::Serverless::SimpleTable
    Properties:
      PrimaryKey:
        Type: String
        Name: ` + expression + `
Parameters:
  Stage: {Type: String, Default: dev}
  Zones: {Type: CommaDelimitedList, Default: "north, south"}
  Asked: {Type: String}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /app/key}
Mappings:
  Keys: {dev: {name: mapped}}
Conditions:
  Dev: !Equals [!Ref Stage, dev]
  Live: !Not [!Condition Dev]
  Irish: !Equals [!Ref "AWS::Region", eu-west-1]
  Both: !And [!Condition Irish, !Condition Live]
  Either: !Or [!Condition Live, !Condition Dev]
  Circular: !Not [!Condition Circular]
  Doubling: !Or [!Condition Doubling, !Condition Doubling]
`
}

func TestFunctions(t *testing.T) {
	for expression, want := range map[string]string{
		`no`:                                         "no",
		`010`:                                        "010",
		`!Ref Stage`:                                 "dev",
		`{"Ref": "Stage"}`:                           "dev",
		`!Sub "${Stage}-${!Stage}-${"`:               "dev-${Stage}-${",
		`!Sub ["${a}${Stage}", {a: x}]`:              "xdev",
		`!Join ["-", [a, !Ref Stage]]`:               "a-dev",
		`!Join ["+", !Ref Zones]`:                    "north+south",
		`!Join [x, [a, !Ref "AWS::NoValue"]]`:        "a",
		`{"Fn::Join": ["", [{Ref: Stage}]]}`:         "dev",
		`!FindInMap [Keys, !Ref Stage, name]`:        "mapped",
		`!Select [1, !Split ["/", a/b/c]]`:           "b",
		`!If [Dev, a, !Ref Asked]`:                   "a",
		`!If [Both, a, b]`:                           "b",
		`!If [Either, a, b]`:                         "a",
		`!FindInMap [Keys, x, y, {DefaultValue: z}]`: "z",
	} {
		model, err := decode("m", []byte(keyNamed(expression)), Options{})
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got := model.Tables[0].Definition.Key.Attributes[0].Name; got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
}

func TestUnresolvedIsNamed(t *testing.T) {
	for expression, cause := range map[string]string{
		`!Ref Asked`:                            "the parameter Asked has no Default",
		`!Ref Stored`:                           "the parameter Stored is known only in AWS",
		`!Ref Notes`:                            "Notes is not a parameter",
		`!Sub "${AWS::Region}"`:                 "AWS::Region is known only in AWS",
		`!If [Irish, a, b]`:                     "AWS::Region is known only in AWS",
		`!If [Absent, a, b]`:                    "there is no Absent in Conditions",
		`!ImportValue shared-key`:               "Fn::ImportValue shared-key is known only in AWS",
		`!GetAtt [Other, Arn]`:                  "Fn::GetAtt Other Arn is known only in AWS",
		`!FindInMap [Keys, x, y]`:               "there is no Keys.x.y in Mappings",
		`!Select [2, !Ref Zones]`:               "a list of 2 has no entry 2",
		`!Join [a]`:                             "Fn::Join has the wrong number of arguments",
		`!Join [a, b]`:                          "line 7 has a single value where a list is needed",
		`"{{resolve:ssm:k}}"`:                   "{{resolve:ssm:k}} is known only in AWS",
		`!Join ["{", ["", "{resolve:ssm:k}}"]]`: "{{resolve:ssm:k}} is known only in AWS",
		`!If [Circular, a, b]`:                  "functions call each other more than 100 levels deep",
		`!If [Doubling, a, b]`:                  "the template takes more than 100000 calls",
		strings.Repeat(`!Sub ["${a}${a}", {a: `, 20) + "x" +
			strings.Repeat("}]", 20): "a function's text is over the limit",
		strings.Repeat(`!Sub ["${a}${a}", {a: `, 40) + `""` +
			strings.Repeat("}]", 40): "the template takes more than 100000 calls",
	} {
		wantRefusal(t, keyNamed(expression), diag.Import, "m:7: cannot resolve Name: "+cause)
	}
}

const replicated = `Resources:
  Notes:
    Type: AWS::DynamoDB::GlobalTable
    Properties:
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: &key [{AttributeName: id, KeyType: HASH}]
      WriteProvisionedThroughputSettings: &writes
        WriteCapacityAutoScalingSettings: {MinCapacity: 4, MaxCapacity: 40}
      GlobalSecondaryIndexes:
        - {IndexName: again, KeySchema: *key, Projection: {ProjectionType: ALL}, WriteProvisionedThroughputSettings: *writes}
        - !Ref AWS::NoValue
      Replicas:
        - ReadProvisionedThroughputSettings: {ReadCapacityUnits: 9}
          GlobalSecondaryIndexes: [{IndexName: again, ReadProvisionedThroughputSettings: {ReadCapacityUnits: 3}}]
        - Region: eu-west-2
`

func TestResources(t *testing.T) {
	const simple = "CREATE TABLE Notes ( id STRING, PRIMARY KEY (id) )"
	for name, c := range map[string]struct{ text, want string }{
		"JSON": {
			`{"Parameters": {"N": {"Default": 6}}, "Resources": {"Notes": {"Type": "AWS::Serverless::SimpleTable", "Properties":
			{"TableName": "a\/b", "ProvisionedThroughput": {"ReadCapacityUnits": {"Ref": "N"}, "WriteCapacityUnits": "1"}}}}}`,
			`CREATE TABLE "a/b" ( id STRING, PRIMARY KEY (id) ) THROUGHPUT (READ 6, WRITE 1)` +
				` | m:2: DynamoDB refuses the name "a/b": it takes 3 to 255 of A-Z, a-z, 0-9, _, - and .`,
		},
		"stray separators": {"---\nResources: {Notes: {Type: AWS::Serverless::SimpleTable}}\n---\n", simple},
		"unknown name": {
			"Resources: {Notes: {Type: AWS::Serverless::SimpleTable, Properties: {TableName: !Ref AWS::StackName}}}",
			simple + " | m:1: cannot resolve TableName (AWS::StackName is known only in AWS), so the table is called Notes" +
				`; WITH ("AWS::StackName" = '...') supplies the value`,
		},
		"loop": {
			`Resources: {"Fn::ForEach::A": [X, [a-b], {"Fn::ForEach::B": [Y, [c], {"T&{X}${Y}": {Type: AWS::Serverless::SimpleTable, ` +
				`Properties: {PrimaryKey: {Type: String, Name: !Join ["", [!Ref X, !Sub "+${Y}"]]}}}}]}]}`,
			`CREATE TABLE Tabc ( "a-b+c" STRING, PRIMARY KEY ("a-b+c") )`,
		},
		"only the resources": {"Notes: {Type: AWS::Serverless::SimpleTable}", simple},
		"only one resource":  {"Type: AWS::Serverless::SimpleTable", strings.Replace(simple, "Notes", "MTable", 1)},
		"no value": {
			"Resources: {Notes: {Type: AWS::Serverless::SimpleTable, Properties: {SSESpecification: !Ref AWS::NoValue}}}", simple,
		},
		"wrong places": {
			"Resources:\n  Notes: {Type: AWS::Serverless::SimpleTable, TableName: x}\n  Tags: [a]\nLate: {Type: AWS::DynamoDB::Table}",
			simple + " | m:2: resource Notes: ignored TableName | m:3: Tags is under Resources but has no Type, so it is left out" +
				" | m:1: outside the template's sections: ignored Late | m:4: Late is not directly under Resources, so it is left out",
		},
		"global table": {
			replicated,
			"CREATE TABLE Notes ( id STRING, PRIMARY KEY (id), GLOBAL INDEX again (id) THROUGHPUT (READ 3, WRITE 4) ) THROUGHPUT (READ 9, WRITE 4)" +
				"" + " | m:8: write capacity is fixed at its MinCapacity, 4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(t, c.text); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
	wantRefusal(t, "Resources: {Jobs: {Type: AWS::SQS::Queue}}", diag.Import, "m: the template creates no table")
}
