-- The store refuses the second table's items, so the first goes too, with its units.
SET collection_limit = '200B';
IMPORT MODEL FROM 'large_collection.json';
SHOW TABLES;
SHOW CAPACITY;

SET collection_limit = '10GB';
SET gsi_quota = 0;
IMPORT MODEL FROM 'ferries.json';
SHOW TABLES;

IMPORT MODEL FROM 'large_collection.json';
SHOW TABLES;
