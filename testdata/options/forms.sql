-- A value that the template cannot resolve costs only its own option or tag.
IMPORT MODEL FROM 'visits.yaml';
SHOW CREATE TABLE visits;
SHOW CREATE TABLE visits AS JSON;
SHOW CREATE TABLE visits AS CLOUDFORMATION;
SHOW CREATE TABLE visits AS TERRAFORM;
SHOW CREATE TABLE simple;
SHOW CREATE TABLE worldwide;
