-- A pattern may be a transaction, at twice the units.
SET seed = 1;
CREATE TABLE purses (id NUMBER PARTITION KEY, coins NUMBER);
CREATE TABLE slips (id STRING PARTITION KEY, purse NUMBER, GLOBAL INDEX by_purse (purse));
INSERT INTO purses SELECT i, 50 FROM generate_series(1, 20) AS i;
CREATE PATTERN pay RATE 5/s AS (
  EXISTS (SELECT * FROM purses WHERE id = 1 AND coins > 0);
  UPDATE purses SET coins = coins - 1 WHERE id = random_int(2, 20); -- a comment; with a semicolon
  INSERT INTO slips VALUES (uuid(), random_int(2, 20));
);
CREATE PATTERN both RATE 10/s AS (SELECT * FROM purses WHERE id = 1; SELECT coins FROM purses WHERE id IN (2, 3));
SHOW WORKLOAD;
SELECT "table", index, rcu, wcu FROM (SHOW WORKLOAD BY INDEX);

CREATE PATTERN bad RATE 1/s AS (SELECT * FROM purses WHERE id = 1; DELETE FROM purses WHERE id = 2);
CREATE PATTERN bad RATE 1/s AS (DELETE FROM slips WHERE purse = 2);
CREATE PATTERN bad RATE 1/s AS (SELECT * FROM slips WHERE purse = 2);
CREATE PATTERN bad RATE 1/s AS (DELETE FROM purses WHERE id = 2 RETURNING OLD);
CREATE PATTERN bad RATE 1/s AS (DELETE FROM purses WHERE id = 2; UPDATE purses SET coins = 0 WHERE id = 2);
CREATE PATTERN bad RATE 1/s AS (INSERT INTO purses SELECT * FROM purses WHERE id = 2);
CREATE PATTERN bad RATE 1/s AS EXISTS (SELECT * FROM purses WHERE id = 2);

-- No write of a mistaken pattern is run, and an open parenthesis elsewhere ends at its semicolon.
CREATE PATTERN bad AS (BEGIN; DELETE FROM purses WHERE id = 1; DELETE FROM purses WHERE id = 2; COMMIT);
CREATE PATTERN bad RATE 1/s AS SELECT * FROM purses WHERE id IN (1, 2;
SELECT COUNT(*) FROM purses;
