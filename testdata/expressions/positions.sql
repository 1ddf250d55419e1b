-- Columns without names go to the declared attributes in order.
CREATE TABLE parts (id NUMBER PARTITION KEY, parent NUMBER, label STRING);
INSERT INTO parts SELECT n, 0, 'part ' || n FROM generate_series(1, 2) AS n;
INSERT INTO parts SELECT id + 10, id, label FROM parts;
-- So do attributes that could not give the key by their names.
CREATE TABLE links (child NUMBER PARTITION KEY, owner NUMBER);
INSERT INTO links SELECT id, parent FROM parts;
SELECT * FROM links;
-- Columns that all have names go by those.
INSERT INTO parts SELECT 'named' AS label, 20 AS id;
SELECT * FROM parts;
-- What could be meant either way is refused.
INSERT INTO parts SELECT 30, 'short';
INSERT INTO parts SELECT 30, 'swapped' AS label, 0;
INSERT INTO parts SELECT id + 30, label, parent FROM parts;
INSERT INTO parts SELECT *, id + 30 FROM parts;
