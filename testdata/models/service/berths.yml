Resources:
  BerthsTable7F3A:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      TableName: ${self:service}_${sls:stage}
      AttributeDefinitions: [{AttributeName: berth, AttributeType: S}]
      KeySchema: [{AttributeName: berth, KeyType: HASH}]
      ProvisionedThroughput:
        ReadCapacityUnits: ${self:custom.reads.${sls:stage}}
        WriteCapacityUnits: ${opt:writes, 2}
    TimeToLiveSpecification: {AttributeName: leaves, Enabled: true}
