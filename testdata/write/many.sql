CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, singer STRING,
  LOCAL INDEX by_type (type), GLOBAL INDEX by_singer (singer) PROJECTION KEYS_ONLY);
INSERT INTO songs VALUES ('a', 1, 'pop', 'Lan'), ('a', 2, 'folk', 'Huy'), ('a', 3, 'pop', 'Huy'), ('b', 1, 'pop', 'Lan');

-- By full key, a write costs no read units. Otherwise it is planned like SELECT.
UPDATE songs SET plays = 1 WHERE album = 'a' AND track IN (1, 2);
UPDATE songs SET type = 'rock' WHERE album = 'a' AND type = 'pop' RETURNING NEW;
UPDATE songs SET singer = 'Mai' WHERE singer = 'Lan';
UPDATE songs USING INDEX by_singer REMOVE singer WHERE singer = 'Huy';

-- The indexes have followed.
SELECT * FROM songs USING INDEX by_singer ORDER BY album;
SELECT track, type FROM songs USING INDEX by_type WHERE album = 'a' AND type = 'rock' ORDER BY track;
CHECK TABLE songs;

UPDATE songs SET plays = 0;                                   -- scan_required
DELETE FROM songs;                                            -- scan_required
DELETE FROM songs WHERE plays = 1;                            -- scan_required
UPDATE songs SET type = 1 WHERE album = 'a' AND track = 1;    -- key_type
UPDATE songs.by_singer SET plays = 0 WHERE singer = 'Mai';    -- index_write
DELETE FROM songs WHERE album = 'a' RETURNING NEW;            -- invalid_expression

DELETE FROM songs WHERE album = 'a' AND track = 2 RETURNING OLD;
DELETE FROM songs WHERE album = 'a' AND track = 2;
DELETE FROM songs WHERE plays = 1 ALLOW SCAN RETURNING *;
DELETE FROM songs ALLOW SCAN;
CHECK TABLE songs;
