Parameters:
  Stage: {Type: String, Default: dev}
Resources:
  Rooms:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub rooms_${Stage}
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
