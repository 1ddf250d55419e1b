-- A complaints desk, as plain tables and patterns. To see its design: keyql design examples/complaints.sql
-- The task is from the DynamoDB Developer Guide, "Complaint management system schema design". The items and rates are ours.
SET seed = 1;

-- One table for each kind of item, whose key is its identity.
CREATE TABLE complaints (complaint_id STRING PARTITION KEY);
CREATE TABLE comments (complaint_id STRING PARTITION KEY, posted STRING SORT KEY);

-- A sample. One complaint in 25 is escalated, and agents write two comments in three.
INSERT INTO complaints SELECT 'c' || n AS complaint_id, 'u' || n % 50 AS customer_id,
  pick('open', 'waiting', 'resolved') AS state, pick('P1', 'P2', 'P3') AS severity,
  from_epoch(now() - n * 86400) AS created, repeat('x', 600) AS description FROM generate_series(1, 100) AS n;
UPDATE complaints SET escalated_to = 'a1', escalated_at = created WHERE complaint_id IN ('c10', 'c50');
UPDATE complaints SET escalated_to = 'a2', escalated_at = created WHERE complaint_id IN ('c30', 'c70');
INSERT INTO comments SELECT 'c' || n AS complaint_id, from_epoch(now() - n * 86400 + 60) AS posted,
  'open' AS complaint_state, repeat('x', 300) AS text FROM generate_series(1, 100) AS n;
INSERT INTO comments SELECT 'c' || (n % 100 + 1) AS complaint_id, from_epoch(now() - n * 40000) AS posted,
  'waiting' AS complaint_state, repeat('x', 300) AS text, 'a' || random_int(1, 10) AS agent_id
  FROM generate_series(1, 200) AS n;

-- The real size.
ASSUME complaints HAS 2000000 ITEMS AND 1000000 DISTINCT customer_id AND 2000 DISTINCT escalated_to;
ASSUME comments HAS 6000000 ITEMS AND 2000000 DISTINCT complaint_id AND 10000 DISTINCT agent_id;

-- The writes. A new item's values range over those of the real table.
CREATE PATTERN complain RATE 12/min AS INSERT INTO complaints VALUES {
  complaint_id: uuid(), customer_id: 'u' || random_int(0, 999999), state: 'open', severity: 'P3',
  created: from_epoch(now()), description: repeat('x', 600)};
CREATE PATTERN edit RATE 6/min AS
  UPDATE complaints SET description = repeat(pick('y', 'z'), 600) WHERE complaint_id = 'c' || random_int(1, 100);
CREATE PATTERN triage RATE 12/min AS
  UPDATE complaints SET severity = pick('P1', 'P2') WHERE complaint_id = 'c' || random_int(1, 100);
CREATE PATTERN escalate RATE 30/h AS
  UPDATE complaints SET escalated_to = 'a' || random_int(1, 2000), escalated_at = from_epoch(now())
  WHERE complaint_id = 'c' || random_int(1, 100);
CREATE PATTERN reply RATE 36/min AS (
  INSERT INTO comments VALUES {complaint_id: 'c' || random_int(1, 2000000), posted: from_epoch(now()),
    complaint_state: 'waiting', text: repeat('x', 300), agent_id: 'a' || random_int(1, 10000)};
  UPDATE complaints SET state = pick('waiting', 'resolved') WHERE complaint_id = 'c' || random_int(1, 100));

-- The reads.
CREATE PATTERN complaint RATE 20/s AS SELECT * FROM complaints WHERE complaint_id = 'c' || random_int(1, 100);
CREATE PATTERN thread RATE 10/s AS
  SELECT * FROM comments WHERE complaint_id = 'c' || random_int(1, 100) ORDER BY posted;
CREATE PATTERN last_comment RATE 10/s AS
  SELECT * FROM comments WHERE complaint_id = 'c' || random_int(1, 100) ORDER BY posted DESC LIMIT 1;
CREATE PATTERN own_complaint RATE 5/s AS SELECT * FROM complaints WHERE customer_id = 'u7' AND complaint_id = 'c57';
CREATE PATTERN own_complaints RATE 5/s AS SELECT * FROM complaints WHERE customer_id = 'u' || random_int(0, 49);
CREATE PATTERN escalated RATE 1/h AS SELECT * FROM complaints WHERE escalated_to IS NOT NULL;
CREATE PATTERN escalated_to RATE 1/s AS
  SELECT * FROM complaints WHERE escalated_to = 'a' || random_int(1, 2) ORDER BY escalated_at DESC;
CREATE PATTERN agent_week RATE 1/s AS SELECT * FROM comments
  WHERE agent_id = 'a' || random_int(1, 10) AND posted BETWEEN from_epoch(now() - 7 * 86400) AND from_epoch(now());
