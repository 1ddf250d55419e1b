CREATE TABLE app (PK STRING PARTITION KEY, SK STRING SORT KEY, created NUMBER, status STRING,
  LOCAL INDEX by_created (created) PROJECTION KEYS_ONLY, GLOBAL INDEX by_status (status), GLOBAL INDEX idle (nothing STRING))
  WITH (stream = 'KEYS_ONLY');
INSERT INTO app SELECT 'ORG#' || zipf(20) AS PK, 'T#' || n AS SK, n AS created, pick('open', 'done') AS status FROM generate_series(1, 2000) AS n;
SHOW WORKLOAD;

-- Each of these figures can be worked out by hand.
CREATE PATTERN one RATE 600/s AS SELECT * FROM app WHERE PK = 'ORG#1' AND SK = 'T#1' CONSISTENT;
CREATE PATTERN new RATE 6000/min AS INSERT INTO app VALUES {PK: 'ORG#1', SK: uuid(), created: 1, status: 'open'};
SHOW WORKLOAD;
SHOW WORKLOAD BY INDEX;

-- Sampling changes no item, counter or stream.
SELECT COUNT(*) FROM (SHOW CHANGES ON app);
SELECT SUM(rcu), SUM(wcu) FROM (SHOW PARTITIONS ON app);
SHOW CAPACITY;
SELECT calls FROM (SHOW TRAFFIC);

ASSERT headroom > 2 FROM (SHOW WORKLOAD BY INDEX);
ASSERT headrom > 2 FROM (SHOW WORKLOAD BY INDEX);  -- invalid_expression
ASSERT a = 1 FROM (DELETE FROM app);  -- unsupported

-- A scan is priced, and so are failures.
CREATE PATTERN report RATE 1/h AS SELECT COUNT(*) FROM app WHERE created > 5;
CREATE OR REPLACE PATTERN new RATE 10/s AS INSERT INTO app SELECT * FROM app WHERE PK = 'ORG#1' LIMIT 1;
CREATE PATTERN touch RATE 10/s AS UPDATE app SET created = created * 2 WHERE PK = 'ORG#' || zipf(20) AND SK = 'T#' || random_int(1, 2000);
CREATE PATTERN tenant RATE 10/s AS SELECT * FROM app WHERE PK = 'ORG#' || random_int(1, 200);
DROP PATTERN one;
SHOW WORKLOAD;

CREATE PATTERN new RATE 1/s AS SELECT * FROM app;  -- pattern_exists
DROP PATTERN one;  -- pattern_not_found
DROP PATTERN IF EXISTS one;
CREATE PATTERN p RATE 0/s AS SELECT * FROM app;  -- invalid_value
CREATE PATTERN p RATE 1/week AS SELECT * FROM app;  -- invalid_value
CREATE PATTERN p RATE 1/s AS SELECT * FROM nothing;  -- table_not_found
CREATE PATTERN p RATE 1/s AS SELECT * FROM (SHOW WORKLOAD);  -- unsupported
SET samples = 0;  -- invalid_setting
DROP TABLE app;
SHOW WORKLOAD;  -- table_not_found
