SET clock = 'manual';
SET now = '2026-03-01T00:00:00Z';
CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING NOT NULL, singer STRING,
  LOCAL INDEX by_type (type), GLOBAL INDEX by_singer (singer) PROJECTION KEYS_ONLY)
  WITH (stream = 'KEYS_ONLY', ttl = 'expires');
CREATE TABLE others LIKE songs;
INSERT INTO others VALUES ('a', 1, 'pop', 'Lan');
INSERT INTO songs VALUES {album: 'a', track: 1, type: 'pop', singer: 'Lan', expires: 1772326800};
SET gsi_lag = '2s';
SET read_lag = '1s';
INSERT INTO songs VALUES ('a', 2, 'folk', 'Huy');

-- It costs nothing, no read lags behind it, and a write that was on its way never arrives.
TRUNCATE songs;
SELECT * FROM songs ALLOW SCAN;
SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Lan';
WAIT 2h;
SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Huy';
SHOW TABLES;
SHOW INDEXES ON songs;
SHOW CHANGES ON songs;

-- The definition stays.
INSERT INTO songs (album, track) VALUES ('a', 1);             -- constraint
INSERT INTO songs VALUES ('a', 1, 'rock', 'Mai');
WAIT FOR INDEXES;
SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Mai';
CHECK TABLE songs;

BEGIN;
TRUNCATE songs;                                               -- transaction_invalid
ROLLBACK;
EXPORT songs TO 'no/such/folder/songs.jsonl';                 -- io
TRUNCATE songs;                                               -- cancelled
TRUNCATE song;                                                -- table_not_found
TRUNCATE songs WHERE album = 'a';                             -- syntax
TRUNCATE songs, others;                                       -- syntax
TRUNCATE TABLE songs;
TRUNCATE TABLE songs;

-- None of the words is reserved.
CREATE TABLE table (truncate STRING PARTITION KEY, database STRING);
INSERT INTO table (truncate, database) VALUES ('a', 'b');
TRUNCATE table;
TRUNCATE TABLE table;
