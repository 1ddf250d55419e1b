-- One key in two tables names two items.
CREATE TABLE guests (id NUMBER PRIMARY KEY, name STRING);
CREATE TABLE rooms (id NUMBER PRIMARY KEY, name STRING, beds NUMBER, GLOBAL INDEX by_name (name));
BEGIN;
INSERT INTO guests VALUES (1, 'Lan'), (2, 'Huy');
INSERT INTO rooms VALUES (1, 'attic', 2), (2, 'cellar', 1);
COMMIT;

BEGIN;
UPDATE guests SET name = 'Mai' WHERE id = 1;
UPDATE rooms SET view = 'sea' WHERE id = 1;
UPDATE guests SET name = 'Thu' WHERE id = 2;
DELETE FROM rooms WHERE id = 2;
COMMIT;
SELECT * FROM guests;
SELECT * FROM rooms;
SELECT * FROM rooms USING INDEX by_name;
