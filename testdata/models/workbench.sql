-- Items come from the table and from its facets; one that is in both counts once.
IMPORT MODEL FROM 'ferries.json';
SHOW CREATE TABLE ferries;
SHOW TABLES;
SELECT * FROM ferries;
SELECT SK, seats FROM ferries WHERE "GSI1-PK" = 'Heron';
