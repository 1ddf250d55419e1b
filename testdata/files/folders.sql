CREATE TABLE shops (id STRING PARTITION KEY);
IMPORT INTO shops FROM 'export';

-- The third file repeats a key of the second, so nothing of the folder is kept.
IMPORT INTO shops FROM 'parts';
IMPORT INTO shops FROM 'parts/[ab].csv';
IMPORT INTO shops FROM 'parts/*.json';
IMPORT INTO shops FROM 'changes';
SELECT * FROM shops ORDER BY id;
