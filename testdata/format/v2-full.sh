#!/bin/sh
# This made v2-full.keyql, with the keyql of commit cf9ec00: sh v2-full.sh KEYQL NEW_FILE
# It is kept to show what the file holds. The file is never made again.
set -eu
keyql=$1 db=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cat >"$work/stack.yaml" <<'END'
Resources:
  BerthsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Delete
    Properties:
      TableName: berths
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: B}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
  Tides:
    Type: AWS::DynamoDB::Table
    Properties:
      AttributeDefinitions: [{AttributeName: day, AttributeType: N}]
      KeySchema: [{AttributeName: day, KeyType: HASH}]
      ProvisionedThroughput: {ReadCapacityUnits: 7, WriteCapacityUnits: 9}
END

# What goes into the snapshot.
"$keyql" --db "$db" --set throttle=FALSE <<END
IMPORT MODEL FROM '$work/stack.yaml';
INSERT INTO berths VALUES {id: X'00FF', depth: 4.5};
CREATE TABLE boats (port STRING PARTITION KEY, id NUMBER SORT KEY, name STRING NOT NULL,
  LOCAL INDEX by_name (name) PROJECTION KEYS_ONLY, LOCAL INDEX slim (id) PROJECTION INCLUDE (name),
  GLOBAL INDEX by_owner (owner STRING, since NUMBER) KEYS TOGETHER)
  WITH (stream = 'NEW_AND_OLD_IMAGES', tags = {team: 'harbour', 'cảng': ''}, deletion_protection = TRUE,
    max_read_units = 500, max_write_units = 600);
INSERT INTO boats VALUES {port: 'Hue', id: 1, name: 'Heron', owner: 'Lan', since: 2019},
  {port: 'Hue', id: -2.5, name: 'Egret', crew: <<'An', 'Chi'>>, log: [1, NULL, {ok: TRUE}]};
UPDATE boats SET since = 2020 WHERE port = 'Hue' AND id = 1;
CREATE TABLE permits (id STRING PARTITION KEY) WITH (ttl = 'until', stream = 'KEYS_ONLY');
INSERT INTO permits VALUES {id: 'first', until: 32503680000};
ALTER TABLE permits SET (stream = NULL);
ALTER TABLE permits SET (stream = 'OLD_IMAGE');
CREATE TABLE waste (id NUMBER PARTITION KEY);
$(for id in 1 2 3 4; do printf "INSERT INTO waste VALUES {id: $id, blob: '%0300000d'};\n" 0; done)
DROP TABLE waste;
END

# The commits after it.
"$keyql" --db "$db" <<END
CREATE GLOBAL INDEX by_kind ON boats (kind STRING, flag STRING) PROJECTION INCLUDE (name);
ALTER INDEX by_kind ON boats SET KEYS TOGETHER;
BEGIN;
INSERT INTO boats VALUES {port: 'Vinh', id: 3, name: 'Tern', kind: 'ferry', flag: 'VN', sizes: <<1, 2>>, seals: <<X'01'>>};
DELETE FROM boats WHERE port = 'Hue' AND id = 1;
INSERT INTO Tides VALUES {day: 1, high: 2.25};
COMMIT;
ALTER TABLE Tides ALTER high SET NOT NULL;
CREATE GLOBAL INDEX by_high ON Tides (high NUMBER) THROUGHPUT (READ 3, WRITE 4);
INSERT INTO permits VALUES {id: 'lapsed', until: $(($(date +%s) - 60))};
SELECT * FROM permits;
CREATE TABLE wrecks (id NUMBER PARTITION KEY) WITH (stream = 'NEW_IMAGE');
INSERT INTO wrecks VALUES {id: 1, name: 'Gull'};
DROP TABLE wrecks;
END

# What only the server can set, and an item that breaks both kinds of promise.
cat >"$work/calls.sh" <<'END'
call() {
  curl --silent --show-error --fail-with-body --noproxy '*' "$AWS_ENDPOINT_URL_DYNAMODB" --data "$2" \
    -H "X-Amz-Target: DynamoDB_20120810.$1" -H 'Content-Type: application/x-amz-json-1.0' \
    --aws-sigv4 aws:amz:us-east-1:dynamodb --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"
}
call CreateTable '{"TableName": "cargo", "BillingMode": "PAY_PER_REQUEST", "TableClass": "STANDARD_INFREQUENT_ACCESS",
  "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}, {"AttributeName": "hold", "AttributeType": "N"}],
  "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
  "SSESpecification": {"Enabled": true, "SSEType": "KMS", "KMSMasterKeyId": "alias/cargo"},
  "WarmThroughput": {"ReadUnitsPerSecond": 13000, "WriteUnitsPerSecond": 5000},
  "ResourcePolicy": "{\"Version\":\"2012-10-17\",\"Statement\":[]}",
  "GlobalSecondaryIndexes": [{"IndexName": "by_hold", "KeySchema": [{"AttributeName": "hold", "KeyType": "HASH"}],
    "Projection": {"ProjectionType": "ALL"},
    "OnDemandThroughput": {"MaxReadRequestUnits": 70, "MaxWriteRequestUnits": 80},
    "WarmThroughput": {"ReadUnitsPerSecond": 14000, "WriteUnitsPerSecond": 6000}}]}'
call UpdateContinuousBackups '{"TableName": "cargo",
  "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": true, "RecoveryPeriodInDays": 7}}'
call UpdateContributorInsights '{"TableName": "cargo", "ContributorInsightsAction": "ENABLE"}'
call UpdateContributorInsights '{"TableName": "cargo", "IndexName": "by_hold", "ContributorInsightsAction": "ENABLE",
  "ContributorInsightsMode": "THROTTLED_KEYS"}'
call PutItem '{"TableName": "cargo", "Item": {"id": {"S": "rice"}, "hold": {"N": "2"}}}'
call PutItem '{"TableName": "boats", "Item": {"port": {"S": "Vinh"}, "id": {"N": "4"}, "owner": {"S": "Minh"}}}'
END
"$keyql" serve --db "$db" --port 0 -- sh -eu "$work/calls.sh"
