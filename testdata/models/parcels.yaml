AWSTemplateFormatVersion: 2010-09-09
Transform: AWS::Serverless-2016-10-31
Parameters:
  Stage: {Type: String, Default: test}
  Reads: {Type: Number, Default: "12"}
Mappings:
  Stages:
    test: {Writes: 3}
    live: {Writes: 300}
Conditions:
  Live: !Equals [!Ref Stage, live]
Resources:
  Parcels:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub parcels_${Stage}
      AttributeDefinitions:
        - {AttributeName: depot, AttributeType: S}
        - {AttributeName: parcel, AttributeType: S}
        - {AttributeName: grams, AttributeType: N}
        - {AttributeName: courier, AttributeType: S}
      KeySchema:
        - &depot {AttributeName: depot, KeyType: HASH}
        - {AttributeName: parcel, KeyType: RANGE}
      ProvisionedThroughput: &units
        ReadCapacityUnits: !Ref Reads
        WriteCapacityUnits: !FindInMap [Stages, !Ref Stage, Writes]
      LocalSecondaryIndexes:
        - IndexName: by_weight
          KeySchema: [*depot, {AttributeName: grams, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}
      GlobalSecondaryIndexes:
        - IndexName: by_courier
          KeySchema: [{AttributeName: courier, KeyType: HASH}]
          Projection: {ProjectionType: ALL}
          ProvisionedThroughput:
            <<: *units
            ReadCapacityUnits: !If [Live, 50, 2]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
  Labels:
    Type: AWS::Serverless::SimpleTable
    Properties:
      TableName: !Sub ${AWS::StackName}-labels
  Audit:
    Type: AWS::Serverless::SimpleTable
    Condition: Live
  Scans:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !GetAtt Parcels.Arn
