CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, plays NUMBER,
  LOCAL INDEX by_type (type) PROJECTION KEYS_ONLY);
INSERT INTO songs VALUES ('a', 1, 'pop', 5), ('a', 2, 'pop', 9), ('a', 3, 'folk', 1);

EXPLAIN SELECT * FROM songs WHERE album = 'a' AND track >= 2 AND track < 9 AND plays > 1 ORDER BY track DESC;
EXPLAIN SELECT * FROM songs WHERE plays > 1 ORDER BY plays ALLOW SCAN;
EXPLAIN SELECT * FROM songs WHERE plays > 1;  -- scan_required

-- EXPLAIN runs nothing.
EXPLAIN INSERT INTO songs VALUES ('b', 1, 'pop', 0);
EXPLAIN UPDATE songs SET plays = 0 WHERE album = 'a' AND track = 1;
EXPLAIN DELETE FROM songs WHERE album = 'a' AND type = 'pop';
SELECT COUNT(*) FROM songs WHERE plays > 0 ALLOW SCAN;

-- EXPLAIN ANALYZE does.
EXPLAIN ANALYZE SELECT plays FROM songs WHERE album = 'a' AND type = 'pop' AND plays > 5;
EXPLAIN ANALYZE DELETE FROM songs WHERE album = 'a' AND track = 3;
SELECT COUNT(*) FROM songs;

-- The columns, for programs.
.mode jsonl
EXPLAIN SELECT plays FROM songs WHERE album = 'a' AND type = 'pop' AND plays > 5 ORDER BY plays;
EXPLAIN ANALYZE SELECT * FROM songs WHERE album = 'a' LIMIT 1;
