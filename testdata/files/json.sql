CREATE TABLE shops (id STRING PARTITION KEY, tags STRING SET, logo BINARY);
IMPORT INTO shops FROM 'array.json';
IMPORT INTO shops FROM 'scan.json';
IMPORT INTO shops FROM 'batch.json';
SELECT * FROM shops ORDER BY id;
