-- A folder is one module, with the values of its terraform.tfvars.
IMPORT MODEL FROM 'harbour' WITH (stage = 'Dev', units = 3);
SHOW CREATE TABLE harbour_dev_berths;
SHOW CREATE TABLE harbour_dev_moorings;

-- A file alone lacks them.
IMPORT MODEL FROM 'harbour/main.tf';
IMPORT MODEL FROM 'harbour/main.tf' WITH (units = 1, tables = {'slips': {'sort': NULL, 'expires': FALSE, 'indexes': []}});
IMPORT MODEL FROM 'harbour/main.tf'
  WITH (units = 1, stage = 'x', tables = {'slips': {'sort': NULL, 'expires': FALSE, 'indexes': []}});
