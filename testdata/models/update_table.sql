CREATE TABLE buoys (id STRING PRIMARY KEY);
IMPORT MODEL FROM 'update_table.json';
IMPORT INTO buoys FROM 'update_table.json';
