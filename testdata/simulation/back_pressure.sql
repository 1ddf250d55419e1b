CREATE TABLE jobs (id NUMBER PARTITION KEY, GLOBAL INDEX by_state (state STRING) PROJECTION KEYS_ONLY THROUGHPUT (READ 1, WRITE 1))
  THROUGHPUT (READ 100, WRITE 100);
INSERT INTO jobs VALUES
  (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14), (15), (16), (17), (18), (19), (20),
  (21), (22), (23), (24), (25), (26), (27), (28), (29), (30), (31), (32), (33), (34), (35), (36), (37), (38), (39), (40),
  (41), (42), (43), (44), (45), (46), (47), (48), (49), (50), (51), (52), (53), (54), (55), (56), (57), (58), (59), (60);
UPDATE jobs SET state = 'a' ALLOW SCAN;
UPDATE jobs SET state = 'b' ALLOW SCAN;
UPDATE jobs SET state = 'c' ALLOW SCAN;

-- The index is out of write units. It stops the writes that would reach it, and no others.
INSERT INTO jobs VALUES {id: 61, state: 'a'};  -- throttled
INSERT INTO jobs VALUES {id: 61};
UPDATE jobs SET note = 'not projected' WHERE id = 1;
SELECT COUNT(*) FROM jobs WHERE state = 'c';
SHOW CAPACITY;

ALTER INDEX by_state ON jobs SET THROUGHPUT (READ 1, WRITE 2);
INSERT INTO jobs VALUES {id: 62, state: 'a'};
