package model

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
)

// readAs returns the first table of a definition in one of Write's formats.
func readAs(t *testing.T, format, text string) *schema.Table {
	t.Helper()
	model, err := decode("m", []byte(text), Options{})
	if format == "terraform" {
		model, err = readModule(t, map[string]string{"main.tf": text})
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return &schema.Table{Definition: model.Tables[0].Definition}
}

// Each of these is laid out as keyql writes it, so that it must come back letter for letter.
const (
	wholeTerraform = `resource "aws_dynamodb_table" "main" {
  provider         = aws.west
  name             = "rooms-prod"
  billing_mode     = "PAY_PER_REQUEST"
  hash_key         = "id"
  stream_enabled   = true
  stream_view_type = "NEW_AND_OLD_IMAGES"
  table_class      = "STANDARD_INFREQUENT_ACCESS"

  attribute {
    name = "id"
    type = "S"
  }

  global_secondary_index {
    name            = "slim"
    hash_key        = "id"
    projection_type = "KEYS_ONLY"

    on_demand_throughput {
      max_write_request_units = 7
    }
  }

  server_side_encryption {
    enabled     = true
    kms_key_arn = "arn:aws:kms:us-west-2:111111111111:key/one"
  }

  on_demand_throughput {
    max_read_request_units  = 90
    max_write_request_units = 30
  }

  replica {
    region_name                 = "eu-west-1"
    kms_key_arn                 = "arn:aws:kms:eu-west-1:111111111111:key/two"
    deletion_protection_enabled = true
    point_in_time_recovery      = true
    propagate_tags              = true
    consistency_mode            = "STRONG"
  }

  replica {
    region_name = "eu-west-2"
  }

  lifecycle {
    create_before_destroy = true
    prevent_destroy       = true
    ignore_changes        = [read_capacity, tags["a $${b}"], ttl[0].enabled]
  }
}`

	wholeTable = `AWSTemplateFormatVersion: "2010-09-09"
Resources:
  "Off":
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      AttributeDefinitions:
        - AttributeName: "on"
          AttributeType: "N"
      KeySchema:
        - AttributeName: "on"
          KeyType: HASH
      BillingMode: PAY_PER_REQUEST
      OnDemandThroughput:
        MaxReadRequestUnits: 90
      TableClass: STANDARD_INFREQUENT_ACCESS
      SSESpecification:
        SSEEnabled: true
        SSEType: KMS`

	wholeGlobalTable = `AWSTemplateFormatVersion: "2010-09-09"
Resources:
  Rooms:
    Type: AWS::DynamoDB::GlobalTable
    Properties:
      TableName: rooms
      AttributeDefinitions:
        - AttributeName: id
          AttributeType: S
      KeySchema:
        - AttributeName: id
          KeyType: HASH
      BillingMode: PAY_PER_REQUEST
      WriteOnDemandThroughputSettings:
        MaxWriteRequestUnits: 30
      GlobalSecondaryIndexes:
        - IndexName: slim
          KeySchema:
            - AttributeName: id
              KeyType: HASH
          Projection:
            ProjectionType: KEYS_ONLY
          WriteOnDemandThroughputSettings:
            MaxWriteRequestUnits: 7
      SSESpecification:
        SSEEnabled: true
        SSEType: KMS
      MultiRegionConsistency: STRONG
      Replicas:
        - Region:
            Ref: AWS::Region
          ReadOnDemandThroughputSettings:
            MaxReadRequestUnits: 90
          GlobalSecondaryIndexes:
            - IndexName: slim
              ReadOnDemandThroughputSettings:
                MaxReadRequestUnits: 8
          Tags:
            - Key: team
              Value: web
          DeletionProtectionEnabled: true
          TableClass: STANDARD_INFREQUENT_ACCESS
          SSESpecification:
            KMSMasterKeyId: one
        - Region: eu-west-1
          ReadOnDemandThroughputSettings:
            MaxReadRequestUnits: 90
          GlobalSecondaryIndexes:
            - IndexName: slim
              ReadOnDemandThroughputSettings:
                MaxReadRequestUnits: 8
          Tags:
            - Key: team
              Value: web
          TableClass: STANDARD_INFREQUENT_ACCESS
          SSESpecification:
            KMSMasterKeyId: two
          PointInTimeRecoverySpecification:
            PointInTimeRecoveryEnabled: true`

	wholeInput = `{
  "TableName": "rooms",
  "AttributeDefinitions": [
    {
      "AttributeName": "id",
      "AttributeType": "S"
    }
  ],
  "KeySchema": [
    {
      "AttributeName": "id",
      "KeyType": "HASH"
    }
  ],
  "BillingMode": "PAY_PER_REQUEST",
  "OnDemandThroughput": {
    "MaxWriteRequestUnits": 30
  },
  "TableClass": "STANDARD_INFREQUENT_ACCESS",
  "SSESpecification": {
    "Enabled": true,
    "SSEType": "KMS",
    "KMSMasterKeyId": "alias/rooms"
  }
}`
)

func TestADefinitionIsWrittenBackAsTheSameResource(t *testing.T) {
	for text, format := range map[string]string{
		wholeTerraform: "terraform", wholeTable: "cloudformation", wholeGlobalTable: "cloudformation",
		wholeInput: "json",
		strings.Replace(wholeTerraform, `    hash_key        = "id"
    projection_type = "KEYS_ONLY"`, `    projection_type = "KEYS_ONLY"

    key_schema {
      attribute_name = "id"
      key_type       = "HASH"
    }`, 1): "terraform",
		strings.Replace(wholeTerraform, `[read_capacity, tags["a $${b}"], ttl[0].enabled]`, "all", 1): "terraform",
		strings.Replace(wholeGlobalTable, "\n            Ref: AWS::Region", " us-east-2", 1):          "cloudformation",
	} {
		table := readAs(t, format, text)
		if got, err := Write(&table.Definition, format); err != nil || got != text || LeftOut(table, format) != nil {
			t.Errorf("%s\nwas written as\n%s\nwith %v, %v", text, got, err, LeftOut(table, format))
		}
	}
}

func TestOlderQuotedReferencesAreKept(t *testing.T) {
	table := readAs(t, "terraform",
		tableResource(`"t"`, "provider = \"aws.west\"\nlifecycle { ignore_changes = [\"tags\"] }"))
	if from := table.Options.Resource; from.Provider != "aws.west" || from.IgnoreChanges != "[tags]" ||
		from.Unkept != "" {
		t.Errorf("got %+v", from)
	}
}

func TestAWriteBackThatWouldLoseSomethingIsRefused(t *testing.T) {
	const parameters = "\nParameters: {Stage: {Type: String, Default: dev}}\nConditions: {Always: !Equals [a, a]}"
	property := func(more string) string { return wholeTable + "\n      " + more + parameters }
	const keyless = "{Type: AWS::Serverless::SimpleTable}"
	for _, c := range []struct{ format, text, lost string }{
		{"cloudformation", property("TableName: !Sub rooms-${Stage}"), "the expression in TableName"},
		{"cloudformation", property("TableName: !Ref AWS::StackName"), "the expression in TableName"},
		{"cloudformation", property("Tags: [{Key: stage, Value: !Ref Stage}]"), "the expression in Tags"},
		{"cloudformation", property("KinesisStreamSpecification: {StreamArn: a}"), "KinesisStreamSpecification"},
		{"cloudformation", property("DeletionProtectionEnabled: perhaps"), "DeletionProtectionEnabled"},
		{"cloudformation", wholeTable + "\n    Condition: Always" + parameters, "Condition"},
		{"cloudformation", strings.Replace(wholeTable, "Retain", "!If [Always, Retain, Delete]", 1) + parameters,
			"the expression in DeletionPolicy"},
		{"cloudformation", strings.Replace(wholeGlobalTable, "RequestUnits: 90", "RequestUnits: 9", 1),
			"a replica's own"},
		{"cloudformation", "Resources: {Rooms: " + keyless + "}", "the type " + simpleTable},
		{"cloudformation", "Type: " + simpleTable, "the logical id"},
		{"cloudformation", "Resources: {'Fn::ForEach::T': [N, [a], {'T${N}': " + keyless + "}]}", "Fn::ForEach"},
		{"cloudformation", "service: s\nresources: {Resources: {T: {Type: AWS::DynamoDB::Table, Properties: " +
			strings.Replace(api(onDemand), "notes", "notes-${sls:stage}", 1) + "}}}", "the expression in TableName"},
		{"terraform", "variable \"stage\" { default = \"dev\" }\n" + tableResource(`"t-${var.stage}"`, ""),
			"the expression in name"},
		{"terraform", tableResource(`"t"`, "count = 1"), "count"},
		{"terraform", tableResource(`"t"`, `region = "eu-west-1"`), "region"},
		{"terraform", tableResource(`"t"`, `tags = yamldecode("")`), "could not be read"},
		{"terraform", tableResource(`"t"`, "import_table {}"), "import_table"},
		{"terraform",
			tableResource(`"t"`, "server_side_encryption {\nenabled = true\nkms_key_arn = aws_kms_key.k.arn\n}"),
			"the expression in kms_key_arn"},
		{"terraform", tableResource(`"t"`, "lifecycle { replace_triggered_by = [aws_s3_bucket.b] }"),
			"replace_triggered_by"},
		{"json", api(onDemand + `, "ResourcePolicy": "{}"`), "ResourcePolicy"},
	} {
		table := readAs(t, c.format, c.text)
		_, err := Write(&table.Definition, c.format)
		if !errors.Is(err, diag.Unsupported) || !strings.Contains(err.Error(), c.lost) ||
			!strings.Contains(diag.From(err, diag.Unsupported).Hint, "SHOW CREATE INDEX") {
			t.Errorf("%s\ngot %v, want a refusal that names %s", c.text, err, c.lost)
		}
		other := map[bool]string{true: "json", false: "terraform"}[c.format == "terraform"]
		if _, err := Write(&table.Definition, other); err != nil {
			t.Errorf("%s\nas %s: %v", c.text, other, err)
		}
	}
}

// A file of version 2 says no more of a resource than this.
func TestAResourceThatWasStoredInPartIsNotWrittenBack(t *testing.T) {
	for _, from := range []schema.Resource{{ID: "T", Type: globalTable}, {ID: "T", Type: plainTable, Unnamed: true}} {
		table := keyedBy("id")
		table.Options.Resource = from
		if _, err := Write(table, "cloudformation"); !errors.Is(err, diag.Unsupported) {
			t.Errorf("%+v: got %v, want unsupported", from, err)
		}
	}
}

func TestOnlyTheTableWithAnExpressionIsRefused(t *testing.T) {
	model, err := readModule(t, map[string]string{
		"a.tf": tableResource(`"a"`, "count = 1"),
		"b.tf": strings.Replace(tableResource(`"b"`, ""), "main", "other", 1),
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Write(&model.Tables[1].Definition, "terraform"); err != nil {
		t.Error(err)
	}
}

func TestADescriptionGivesClassEncryptionAndReplicas(t *testing.T) {
	table := readAs(t, "json", `{"Table": `+api(onDemand+`, "TableArn": "arn:aws:dynamodb:us-east-1:1:table/notes",
		"TableClassSummary": {"TableClass": "STANDARD_INFREQUENT_ACCESS"},
		"SSEDescription": {"Status": "ENABLED", "SSEType": "KMS", "KMSMasterKeyArn": "arn:key"},
		"OnDemandThroughput": {"MaxReadRequestUnits": -1, "MaxWriteRequestUnits": 5},
		"Replicas": [{"RegionName": "us-east-1"}, {"RegionName": "eu-west-1", "ReplicaStatus": "ACTIVE"}]`)+`}`)
	want := schema.Options{
		Class: schema.InfrequentAccess, Encryption: "arn:key", Replicas: []schema.Replica{{Region: "eu-west-1"}},
		Limits: schema.Limits{Maximum: schema.Throughput{Write: 5}},
	}
	if !reflect.DeepEqual(table.Options, want) {
		t.Errorf("got %+v", table.Options)
	}
}
