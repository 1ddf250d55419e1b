CREATE TABLE shops (id STRING PARTITION KEY, shop_name STRING, rent NUMBER, GLOBAL INDEX by_name (shop_name));

-- Each file starts with a good row, and none of them is kept.
IMPORT INTO shops FROM 'bad_number.csv';
IMPORT INTO shops FROM 'no_key.csv';
IMPORT INTO shops FROM 'twice.tsv';
IMPORT INTO shops FROM 'index_key.jsonl';
SELECT COUNT(*) FROM shops;

IMPORT INTO shops FROM 'shops.csv' FORMAT json;
IMPORT INTO shops FROM 'array.json' FORMAT ddbjson;
IMPORT INTO shops FROM 'shops.csv' COLUMNS (id NUMBER);
IMPORT INTO shops FROM 'shops.csv' DELIMITER ';;';
IMPORT INTO shops FROM '';
EXPORT shops TO 'shops.xlsx';
EXPORT (SELECT * FROM shops WHERE rent = 1) TO 'never.csv';
