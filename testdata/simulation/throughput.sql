-- Each budget banks 300 seconds of its throughput: here, 300 write units.
CREATE TABLE jobs (queue NUMBER PARTITION KEY, id NUMBER SORT KEY, LOCAL INDEX by_rank (rank NUMBER) PROJECTION KEYS_ONLY)
  THROUGHPUT (READ 1, WRITE 1);
INSERT INTO jobs VALUES
  (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7), (1, 8), (1, 9), (1, 10), (1, 11), (1, 12), (1, 13), (1, 14), (1, 15), (1, 16), (1, 17), (1, 18), (1, 19), (1, 20),
  (1, 21), (1, 22), (1, 23), (1, 24), (1, 25), (1, 26), (1, 27), (1, 28), (1, 29), (1, 30), (1, 31), (1, 32), (1, 33), (1, 34), (1, 35), (1, 36), (1, 37), (1, 38), (1, 39), (1, 40),
  (1, 41), (1, 42), (1, 43), (1, 44), (1, 45), (1, 46), (1, 47), (1, 48), (1, 49), (1, 50), (1, 51), (1, 52), (1, 53), (1, 54), (1, 55), (1, 56), (1, 57), (1, 58), (1, 59), (1, 60);

-- The local index spends the table's budget: 60 + 120 units leave 120, too few for 180.
UPDATE jobs SET rank = 1 WHERE queue = 1;
UPDATE jobs SET rank = 2 WHERE queue = 1;  -- throttled

-- That changed nothing, and spent no write units.
SELECT COUNT(*) FROM jobs WHERE queue = 1 AND rank = 1;
SHOW CAPACITY;
WAIT 59s;
UPDATE jobs SET rank = 2 WHERE queue = 1;  -- throttled
WAIT 1s;
UPDATE jobs SET rank = 2 WHERE queue = 1;

BEGIN;
DELETE FROM jobs WHERE queue = 1 AND id = 1;
COMMIT;  -- throttled

-- A backfill is exempt, and so is a table on demand, and everything with throttle off.
CREATE GLOBAL INDEX by_id ON jobs (id);
SET throttle = FALSE;
DELETE FROM jobs WHERE queue = 1 AND id = 1;
SET throttle = TRUE;
DELETE FROM jobs WHERE queue = 1 AND id = 2;  -- throttled
ALTER TABLE jobs SET ON DEMAND;
DELETE FROM jobs WHERE queue = 1 AND id = 2;
