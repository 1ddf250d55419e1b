Resources:
  visits:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: site, AttributeType: S}, {AttributeName: at, AttributeType: N}]
      KeySchema: &key [{AttributeName: site, KeyType: HASH}, {AttributeName: at, KeyType: RANGE}]
      LocalSecondaryIndexes: [{IndexName: same, KeySchema: *key, Projection: {ProjectionType: ALL}}]
      StreamSpecification: {StreamViewType: NEW_IMAGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: 7}
      DeletionProtectionEnabled: true
      Tags:
        - {Key: team, Value: "no"}
        - {Key: stack, Value: !Ref "AWS::StackName"}
        - !Ref AWS::NoValue
  simple:
    Type: AWS::Serverless::SimpleTable
    Properties:
      Tags: {team: web}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: !ImportValue recover}
  worldwide:
    Type: AWS::DynamoDB::GlobalTable
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: false}
      Replicas: [{Region: eu-west-1, DeletionProtectionEnabled: true, Tags: [{Key: team, Value: ads}]}]
