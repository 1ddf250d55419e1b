-- Each view starts a new stream.
CREATE TABLE stock (id NUMBER PARTITION KEY, n NUMBER) WITH (stream = 'NEW_AND_OLD_IMAGES');
INSERT INTO stock VALUES {id: 1, n: 1, all: [NULL, TRUE, X'01', {s: <<'a'>>, n: <<1>>, b: <<X'02'>>}]};
REPLACE INTO stock VALUES (1, 2);
DELETE FROM stock WHERE id = 1;
SHOW CHANGES ON stock;
ALTER TABLE stock SET (stream = 'NEW_IMAGE');
INSERT INTO stock VALUES (1, 3);
UPDATE stock SET n = 4 WHERE id = 1;
SHOW CHANGES ON stock;
ALTER TABLE stock SET (stream = 'OLD_IMAGE');
UPDATE stock SET n = 5 WHERE id = 1;
SHOW CHANGES ON stock;
ALTER TABLE stock SET (stream = 'KEYS_ONLY');
UPDATE stock SET n = 6 WHERE id = 1;
-- A stream that is off takes no more records, and keeps those it has.
ALTER TABLE stock SET (stream = NULL);
DELETE FROM stock WHERE id = 1;
SHOW CHANGES ON stock;
