# A CloudFormation template to try IMPORT MODEL on.
Parameters:
  Stage: {Type: String, Default: test}
Resources:
  Parcels:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub parcels_${Stage}
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: depot, AttributeType: S}
        - {AttributeName: parcel, AttributeType: S}
      KeySchema:
        - {AttributeName: depot, KeyType: HASH}
        - {AttributeName: parcel, KeyType: RANGE}
