CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, singer STRING,
  LOCAL INDEX by_type (type) PROJECTION KEYS_ONLY, GLOBAL INDEX by_singer (singer) PROJECTION KEYS_ONLY);
CREATE TABLE albums (id STRING PARTITION KEY);

INSERT INTO songs VALUES ('a', 1, 'pop', 'Lan');
UPDATE songs SET plays = 1 WHERE album = 'a' AND track = 1;
UPDATE songs SET singer = 'Huy' WHERE album = 'a' AND track = 1;
SELECT plays FROM songs WHERE album = 'a' AND type = 'pop' CONSISTENT;
SELECT plays FROM songs USING INDEX by_singer FETCH WHERE singer = 'Huy';

-- A local index spends the table's budget.
SHOW CAPACITY;
RESET CAPACITY;

-- A refused INSERT is paid for.
INSERT INTO songs VALUES ('a', 1, 'pop', 'Lan');  -- duplicate_key
SHOW CAPACITY ON songs;
