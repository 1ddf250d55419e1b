IMPORT MODEL FROM 'no_default.yaml';
IMPORT MODEL FROM 'second_is_bad.json';
SHOW TABLES;

-- One name that is taken keeps all of the file's tables out.
CREATE TABLE vessels (id STRING PRIMARY KEY);
IMPORT MODEL FROM 'ferries.json';
SHOW TABLES;
