IMPORT MODEL FROM 'service/serverless.yml';
IMPORT MODEL FROM 'service/serverless.yml' WITH (Stage = 'live', writes = 5, reeds = 9);
SHOW CREATE TABLE harbour_dev;

-- Its variables would become the values of one stage.
SHOW CREATE TABLE harbour_live AS CLOUDFORMATION;

-- An included file, read alone, lacks what its service sets.
IMPORT MODEL FROM 'service/berths.yml';
IMPORT MODEL FROM 'service/berths.yml' WITH (stage = 'dev', "self:custom.reads.dev" = 3);
SHOW CREATE TABLE BerthsTable7F3A AS CLOUDFORMATION;
