CREATE TABLE people (id NUMBER PARTITION KEY);
INSERT INTO people VALUES {id: 1, city: 'Huế'}, {id: 2}, {id: 3, city: 7}, {id: 4, city: ''}, {id: 5, city: NULL};

-- Items whose key does not fit stay in the table, and out of the index.
CREATE GLOBAL INDEX by_city ON people (city STRING);
WAIT FOR INDEXES;
CHECK TABLE people;
SELECT id FROM people WHERE city = 'Huế';
SELECT id FROM people USING PRIMARY WHERE city = 7 ALLOW SCAN;

-- Such an item can still be changed elsewhere, and joins the index once its key is mended.
UPDATE people SET age = 30 WHERE id = 3;
UPDATE people SET city = 8 WHERE id = 3;  -- key_type
UPDATE people SET city = 'Huế' WHERE id = 3;
SELECT id FROM people WHERE city = 'Huế' ORDER BY id;
CHECK TABLE people;
CHECK TABLE persons;  -- table_not_found
