CREATE TABLE shops (id STRING PARTITION KEY, shop_name STRING, rent NUMBER, GLOBAL INDEX by_name (shop_name));

-- A spreadsheet's file: a title, semicolons, CRLF, a decimal comma, an empty row and a short one.
IMPORT INTO shops FROM 'shops.csv';
SELECT * FROM shops ORDER BY id;
SELECT id FROM shops WHERE zip = '01569' AND staff = 4 AND open = TRUE ALLOW SCAN;

-- No header. One key is taken, so it needs REPLACE.
IMPORT INTO shops FROM 'headless.csv';
IMPORT INTO shops FROM 'headless.csv' COLUMNS (id, shop_name, rent);
IMPORT INTO shops FROM 'headless.csv' COLUMNS (id, shop_name, rent) REPLACE;
SELECT * FROM shops USING INDEX by_name ORDER BY id;

-- A report from a country with decimal commas: row numbers, a key that comes twice, and a total.
CREATE TABLE rents (id STRING PARTITION KEY);
IMPORT INTO rents FROM 'rents.csv' REPLACE;
IMPORT INTO rents FROM 'rents.csv' DECIMAL ',' REPLACE;
SELECT * FROM rents ORDER BY id;
