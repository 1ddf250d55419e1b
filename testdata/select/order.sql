.read songs.txt

-- In the key's order, LIMIT stops the read: no more items are read than are needed.
SELECT track FROM songs WHERE album = 'a' LIMIT 2;
SELECT track FROM songs WHERE album = 'a' ORDER BY track DESC LIMIT 1;
SELECT album, track FROM songs WHERE album IN ('a', 'b') ORDER BY album DESC, track DESC LIMIT 3;
SELECT track FROM songs WHERE album = 'a' LIMIT 0;

-- It counts the rows that pass the filter.
SELECT track FROM songs WHERE album = 'a' AND plays < 20 LIMIT 1;

-- Any other order sorts before the limit, with missing values last in both directions.
SELECT title, plays FROM songs WHERE album = 'a' ORDER BY plays;
SELECT title, plays AS heard FROM songs WHERE album = 'a' ORDER BY heard DESC;
SELECT title FROM songs ORDER BY type DESC, plays ASC LIMIT 3;
SELECT COUNT(*) FROM songs LIMIT 1;

-- A row that the limit leaves out is still computed, so an error does not depend on which was written first.
CREATE TABLE ratios (id NUMBER, PRIMARY KEY (id));
INSERT INTO ratios (id, place, divisor) VALUES (1, 1, 1), (2, 2, 0);
SELECT 1 / divisor FROM ratios ORDER BY place LIMIT 1;        -- invalid_value
SELECT id FROM ratios ORDER BY place, 1 / divisor LIMIT 1;    -- invalid_value

SELECT * FROM songs LIMIT -1;                     -- invalid_value
SELECT * FROM songs LIMIT 1.5;                    -- invalid_value
SELECT title AS a, plays AS a FROM songs;         -- invalid_expression
