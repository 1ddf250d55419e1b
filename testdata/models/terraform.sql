-- A folder is one module, with the values of its terraform.tfvars.
IMPORT MODEL FROM 'harbour' WITH (stage = 'Dev', units = 3);
SHOW CREATE TABLE harbour_dev_berths;
SHOW CREATE TABLE harbour_dev_moorings;

-- A file alone lacks them.
IMPORT MODEL FROM 'harbour/main.tf';
IMPORT MODEL FROM 'harbour/main.tf' WITH (units = 1, tables = {'slips': {'sort': NULL, 'expires': FALSE, 'indexes': []}});
IMPORT MODEL FROM 'harbour/main.tf'
  WITH (units = 1, stage = 'x', tables = {'slips': {'sort': NULL, 'expires': FALSE, 'indexes': []}});

-- A file of variables wins over the folder's own, and WITH over both.
IMPORT MODEL FROM 'harbour' WITH (var_file = 'harbour/env/prod.tfvars');
SHOW CREATE TABLE harbour_prod_berths;
IMPORT MODEL FROM 'harbour' WITH (stage = 'test', var_file = ['env/prod.tfvars']);
IMPORT MODEL FROM 'harbour' WITH (var_file = 'env/absent.tfvars');
IMPORT MODEL FROM 'harbour' WITH (var_file = 1);
IMPORT MODEL FROM 'rooms.yaml' WITH (var_file = 'harbour/env/prod.tfvars');
