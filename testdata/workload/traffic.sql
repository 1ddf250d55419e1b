-- Statements become patterns too. Ten seconds pass from the first to SHOW TRAFFIC.
SET clock = 'manual';
CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY);
EXPORT TRAFFIC TO 'patterns.sql';
INSERT INTO songs VALUES {album: 'a', track: 1, plays: 0}, {album: 'a', track: 2, plays: 5}, {album: 'b', track: 7, plays: 0, live: TRUE};

-- The parts of a key stay together.
SELECT plays FROM songs WHERE album = 'a' AND track = 1;
SELECT plays FROM songs WHERE album = 'a' AND track = 1;
SELECT plays FROM songs WHERE album = 'b' AND track = 7;
SELECT SUM(plays) FROM songs WHERE album = 'a';
SELECT track FROM songs WHERE album = 'a' ORDER BY plays DESC LIMIT 1;

-- An upsert that makes an item each time has a fresh key, and one that finds its item has not.
UPSERT songs ADD plays 1 WHERE album = 'c' AND track = 1;
UPSERT songs ADD plays 1 WHERE album = 'c' AND track = 2;
UPSERT songs SET live = FALSE WHERE album = 'c' AND track = 1;
UPSERT songs SET live = FALSE WHERE album = 'c' AND track = 2;

-- What keyql computes stays as it was written.
UPDATE songs SET label = album || '#' || track WHERE album = 'a';

-- Each write between BEGIN and COMMIT is a transaction of its own.
BEGIN;
DELETE FROM songs WHERE album = 'c' AND track = 2;
EXISTS (SELECT * FROM songs WHERE album = 'a' AND track = 1);
COMMIT;

CREATE TABLE drafts (id NUMBER PARTITION KEY);
INSERT INTO drafts VALUES {id: 1};
DROP TABLE drafts;

WAIT 10s;
.mode vertical
SELECT pattern FROM (SHOW TRAFFIC);
.mode table
EXPORT TRAFFIC TO 'patterns.sql';
.read patterns.sql
SELECT pattern, rate, rcu, wcu FROM (SHOW WORKLOAD);

-- pick_together takes one position for the whole statement, and another for the next.
SELECT COUNT(DISTINCT a) AS drawn, MIN(a - b) AS least, MAX(a - b) AS most
  FROM (SELECT pick_together(1, 2, 3) AS a, pick_together(1, 2, 3) AS b FROM generate_series(1, 50) AS n);

-- A table of that name comes first.
CREATE TABLE traffic (id NUMBER PARTITION KEY);
EXPORT traffic TO 'traffic.jsonl';
