-- A global index that runs out of write capacity stops writes to its table.
-- The last statement is meant to fail. To go on from there: keyql --keep-going -i examples/throughput.sql
SET clock = 'manual';  -- time moves only by WAIT, so every run is the same

-- The table has plenty. The index earns 1 write unit a second, and starts with 300 in the bank.
CREATE TABLE jobs (
  id NUMBER PARTITION KEY,
  GLOBAL INDEX by_state (state STRING) THROUGHPUT (READ 1, WRITE 1)
) THROUGHPUT (READ 100, WRITE 100);

INSERT INTO jobs VALUES
  (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14), (15), (16), (17), (18), (19), (20),
  (21), (22), (23), (24), (25), (26), (27), (28), (29), (30), (31), (32), (33), (34), (35), (36), (37), (38), (39), (40),
  (41), (42), (43), (44), (45), (46), (47), (48), (49), (50), (51), (52), (53), (54), (55), (56), (57), (58), (59), (60);

-- Entering the index costs it 1 unit a job, and moving within it 2. That is all 300.
UPDATE jobs SET state = 'queued' ALLOW SCAN;
UPDATE jobs SET state = 'running' ALLOW SCAN;
UPDATE jobs SET state = 'done' ALLOW SCAN;
SHOW CAPACITY;

-- A second earns enough for one more job,
WAIT 1s;
INSERT INTO jobs VALUES {id: 61, state: 'queued'};

-- but not for two, though the table's own budget is nearly untouched.
INSERT INTO jobs VALUES {id: 62, state: 'queued'};
