package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

// serviceWithKey is a serverless.yml in which the expression names the table's key.
func serviceWithKey(expression string) string {
	return `service: {name: ferry}
provider:
  stage: ${opt:stage, 'test'}
params: {default: {a: usual, b: usual}, test: {a: staged}}
custom:
  sizes: {test: 3, other: 1}
  loop: ${self:custom.loop}
  twice: ${self:custom.twice, self:custom.twice}
  all: ${file(settings.yml)}
resources:
  Resources:
    Notes:
      Type: AWS::Serverless::SimpleTable
      Properties:
        PrimaryKey:
          Type: String
          Name: ` + expression + "\n"
}

func readService(t *testing.T, expression string, given ...value.Attribute) (*Model, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"settings.yml": "key: from-${sls:stage}\nback: ${file(./settings.yml):back}", "broken.json": "{\n,",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return decode(filepath.Join(dir, "serverless.yml"), []byte(serviceWithKey(expression)), Options{Given: given})
}

func TestVariables(t *testing.T) {
	for expression, want := range map[string]string{
		`${self:service}-${self:provider.stage}`:             "ferry-test",
		`${opt:stage, self:provider.stage}`:                  "test",
		`${sls:stage}.${aws:region}`:                         "test.us-east-1",
		`${env:FERRY_ABSENT, "a, }"}`:                        "a, }",
		`${env:FERRY_ABSENT, 7}`:                             "7",
		`${opt:x, ${self:service}}`:                          "ferry",
		`${opt:x, '${self:service}-x'}`:                      "ferry-x",
		`${self:custom.sizes.${sls:stage}}`:                  "3",
		`${self:custom.sizes.no, self:custom.sizes.other}`:   "1",
		`${param:a}-${param:b}`:                              "staged-usual",
		`${file(./settings.yml):key}`:                        "from-test",
		`${self:custom.all.key}`:                             "from-test",
		`${file(absent.yml):key, 'x'}`:                       "x",
		`!Sub ["${self:service}-${Part}", {Part: upstairs}]`: "ferry-upstairs",
	} {
		model, err := readService(t, expression)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got := model.Tables[0].Definition.Key.Attributes[0].Name; got != want || model.Warnings != nil {
			t.Errorf("%s = %s with %q, want %s", expression, got, model.Warnings, want)
		}
	}
}

func TestUnresolvedVariables(t *testing.T) {
	t.Setenv("FERRY_SECRET", "hidden")
	for expression, want := range map[string]string{
		`${opt:key}`:                  "WITH (key = '...')",
		`${env:FERRY_SECRET}`:         "FERRY_SECRET is set in the environment, which is not read",
		`${ssm:/a/b}`:                 `WITH ("ssm:/a/b" = '...')`,
		`${self:custom.loop}`:         "refers to itself",
		`${self:custom.twice}`:        "refers to itself",
		`${file(settings.yml):back}`:  "refers to itself",
		`${file(settings.js):key}`:    "no code is run",
		`${file(broken.json):key}`:    "broken.json:2: not valid JSON",
		`a-${self:custom.sizes}`:      "is an object, where text is needed",
		`${self:custom.sizes, 'open}`: "has no closing brace",
	} {
		_, err := readService(t, expression)
		if bad := diag.From(err, diag.IO); err == nil || bad.Code != diag.Import ||
			!strings.Contains(bad.Message+bad.Hint, want) {
			t.Errorf("%s: got %v, want %q", expression, err, want)
		}
	}
}

func TestDefaultForWhatMayBeSetWarns(t *testing.T) {
	model, err := readService(t, `${ssm:key, 'id'}`)
	if err != nil || len(model.Warnings) != 1 || !strings.Contains(model.Warnings[0], "so its default is used") {
		t.Errorf("got %v, %v", model, err)
	}
}

func TestWithSuppliesEachUnknown(t *testing.T) {
	for expression, name := range map[string]string{
		`!Ref Asked`: "asked", `!Ref Stage`: "Stage", `!Ref Stored`: "Stored", `!Sub "${AWS::Region}"`: "AWS::Region",
		`!ImportValue shared`: "shared", `!GetAtt [Other, Arn]`: "Other.Arn", `"{{resolve:ssm:k}}"`: "ssm:k",
		`${self:custom.k}`: "self:custom.k",
	} {
		model, err := decode("m", []byte(keyNamed(expression)),
			Options{Given: []value.Attribute{{Name: name, Value: value.String("given")}}})
		if err != nil || model.Tables[0].Definition.Key.Attributes[0].Name != "given" || model.Warnings != nil {
			t.Errorf("%s: got %v, %v", expression, model, err)
		}
	}
}

func TestLoopsAreBounded(t *testing.T) {
	loop := "{Made: {Type: AWS::SQS::Queue}}"
	for range 12 {
		loop = "{Fn::ForEach::L: [X, [a, b, c, d, e, f], " + loop + "]}"
	}
	wantRefusal(t, "Resources: "+loop, diag.Import, "Fn::ForEach makes more than 200000 values")
}
