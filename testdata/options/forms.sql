-- A value that the template cannot resolve costs only its own option or tag.
IMPORT MODEL FROM 'visits.yaml';
SHOW CREATE TABLE visits;
SHOW CREATE TABLE visits AS JSON;
SHOW CREATE TABLE visits AS CLOUDFORMATION;
SHOW CREATE TABLE visits AS TERRAFORM;
SHOW CREATE TABLE simple;
SHOW CREATE TABLE worldwide;

CREATE TABLE plain (id STRING PARTITION KEY) WITH (ttl = 'expires', stream = 'NEW_IMAGE', tags = {team: 'no'},
  deletion_protection = TRUE, point_in_time_recovery = TRUE, table_class = 'standard_infrequent_access', encryption_key = 'arn:aws:kms:us-east-1:123456789012:alias/web');
SHOW CREATE TABLE plain;
SHOW CREATE TABLE plain AS CLOUDFORMATION;
ALTER TABLE plain SET (table_class = 'cold');
