CREATE TABLE app (PK STRING PARTITION KEY);
INSERT INTO app VALUES ('USER#1');

CREATE PATTERN profile RATE 100 AS SELECT * FROM app WHERE PK = 'USER#1';   -- syntax
CREATE OR REPLACE PATTERN profile AS SELECT * FROM app WHERE PK = 'USER#1'; -- syntax

-- Only the pattern whose key is mistyped is warned of.
CREATE PATTERN profile RATE 100/s AS SELECT * FROM app WHERE PK = 'USER#1';
CREATE PATTERN mistyped RATE 100/s AS SELECT * FROM app WHERE PK = 'USR#' || zipf(50);
SELECT pattern, read, rcu FROM (SHOW WORKLOAD);
