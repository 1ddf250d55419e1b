service: harbour
provider:
  name: aws
  stage: ${opt:stage, 'dev'}
custom:
  reads: {dev: 1, live: 20}
resources:
  - ${file(./berths.yml)}
