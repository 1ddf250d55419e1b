-- The items and patterns of examples/complaints.sql, under the keys that AWS publishes.
CREATE TABLE aws (PK STRING PARTITION KEY, SK STRING SORT KEY,
  GLOBAL INDEX customers (customer_id STRING, complaint_id STRING) KEYS TOGETHER,
  GLOBAL INDEX escalations (escalated_to STRING, escalated_at STRING) KEYS TOGETHER,
  GLOBAL INDEX agents (agent_id STRING, posted STRING) KEYS TOGETHER);
INSERT INTO aws SELECT complaint_id AS PK, 'meta' AS SK, complaint_id, customer_id, state, severity, created,
  description, escalated_to, escalated_at FROM complaints;
INSERT INTO aws SELECT complaint_id AS PK, 'c#' || posted AS SK, posted, complaint_state, text, agent_id FROM comments;
ASSUME aws HAS 8000000 ITEMS AND 2000000 DISTINCT PK AND 1000000 DISTINCT customer_id
  AND 2000 DISTINCT escalated_to AND 10000 DISTINCT agent_id;

CREATE PATTERN complain RATE 12/min AS INSERT INTO aws VALUES {
  PK: uuid(), SK: 'meta', complaint_id: uuid(), customer_id: 'u' || random_int(0, 999999), state: 'open', severity: 'P3',
  created: from_epoch(now()), description: repeat('x', 600)};
CREATE PATTERN edit RATE 6/min AS
  UPDATE aws SET description = repeat(pick('y', 'z'), 600) WHERE PK = 'c' || random_int(1, 100) AND SK = 'meta';
CREATE PATTERN triage RATE 12/min AS
  UPDATE aws SET severity = pick('P1', 'P2') WHERE PK = 'c' || random_int(1, 100) AND SK = 'meta';
CREATE PATTERN escalate RATE 30/h AS
  UPDATE aws SET escalated_to = 'a' || random_int(1, 2000), escalated_at = from_epoch(now())
  WHERE PK = 'c' || random_int(1, 100) AND SK = 'meta';
CREATE PATTERN reply RATE 36/min AS (
  INSERT INTO aws VALUES {PK: 'c' || random_int(1, 2000000), SK: 'c#' || from_epoch(now()), posted: from_epoch(now()),
    complaint_state: 'waiting', text: repeat('x', 300), agent_id: 'a' || random_int(1, 10000)};
  UPDATE aws SET state = pick('waiting', 'resolved') WHERE PK = 'c' || random_int(1, 100) AND SK = 'meta');

CREATE PATTERN complaint RATE 20/s AS SELECT * FROM aws WHERE PK = 'c' || random_int(1, 100) AND SK = 'meta';
CREATE PATTERN thread RATE 10/s AS
  SELECT * FROM aws WHERE PK = 'c' || random_int(1, 100) AND begins_with(SK, 'c#') ORDER BY SK;
CREATE PATTERN last_comment RATE 10/s AS
  SELECT * FROM aws WHERE PK = 'c' || random_int(1, 100) AND begins_with(SK, 'c#') ORDER BY SK DESC LIMIT 1;
CREATE PATTERN own_complaint RATE 5/s AS SELECT * FROM aws WHERE customer_id = 'u7' AND complaint_id = 'c57';
CREATE PATTERN own_complaints RATE 5/s AS SELECT * FROM aws WHERE customer_id = 'u' || random_int(0, 49);
CREATE PATTERN escalated RATE 1/h AS SELECT * FROM aws USING INDEX escalations;
CREATE PATTERN escalated_to RATE 1/s AS
  SELECT * FROM aws WHERE escalated_to = 'a' || random_int(1, 2) ORDER BY escalated_at DESC;
CREATE PATTERN agent_week RATE 1/s AS SELECT * FROM aws
  WHERE agent_id = 'a' || random_int(1, 10) AND posted BETWEEN from_epoch(now() - 7 * 86400) AND from_epoch(now());
