Parameters:
  Key: {Type: String}
Resources:
  Notes:
    Type: AWS::Serverless::SimpleTable
    Properties:
      PrimaryKey:
        Name: !Ref Key
        Type: String
