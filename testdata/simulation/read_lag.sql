CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, LOCAL INDEX by_type (type));
INSERT INTO songs VALUES ('a', 1, 'pop');
SET read_lag = '1s';
UPDATE songs SET type = 'folk' WHERE album = 'a' AND track = 1;
INSERT INTO songs VALUES ('a', 2, 'pop');

-- Plain reads of the table and the local index show the past.
SELECT * FROM songs WHERE album = 'a' AND track = 2;
SELECT * FROM songs;
SELECT * FROM songs WHERE album = 'a' AND type = 'pop';

-- CONSISTENT reads show the present, and so do writes.
SELECT * FROM songs CONSISTENT;
SELECT * FROM songs WHERE album = 'a' AND type = 'pop' CONSISTENT;
INSERT INTO songs VALUES ('a', 2, 'pop');  -- duplicate_key
DELETE FROM songs WHERE album = 'a' AND type = 'folk' RETURNING OLD;

WAIT 1s;
SELECT * FROM songs;
