CREATE TABLE stock (id NUMBER PARTITION KEY, n NUMBER) WITH (stream = 'NEW_AND_OLD_IMAGES');
INSERT INTO stock VALUES (1, 10);

-- A write that changes nothing, or fails, makes no record.
REPLACE INTO stock VALUES (1, 10);
UPDATE stock SET n = 10 WHERE id = 1;
DELETE FROM stock WHERE id = 9;
INSERT INTO stock VALUES (1, 11);
BEGIN;
INSERT INTO stock VALUES (2, 20);
UPDATE stock SET n = 0 WHERE id = 1 AND n > 10;
COMMIT;

-- A transaction and an import make one for each item that they change.
BEGIN;
INSERT INTO stock VALUES (2, 20);
UPDATE stock SET n = n - 1 WHERE id = 1;
COMMIT;
IMPORT INTO stock FROM 'stock.jsonl' REPLACE;
SHOW CHANGES ON stock;
SHOW CHANGES ON stock LIMIT 1;

-- Records last 24 hours.
SET clock = 'manual';
WAIT 23h;
DELETE FROM stock WHERE id = 3;
WAIT 1h;
SHOW CHANGES ON stock;
