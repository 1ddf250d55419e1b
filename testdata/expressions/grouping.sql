.read tickets.txt

-- Aggregates pass over what is missing or NULL in silence, and over another type with a warning.
SELECT COUNT(*), COUNT(hours), COUNT(DISTINCT hours), SUM(hours), AVG(hours), MIN(hours), MAX(status) FROM app;
SELECT COUNT(*), SUM(age), MAX(age) FROM app WHERE pk = 'none';
SELECT status, COUNT(*) FROM app WHERE pk = 'none' GROUP BY status;

-- Items without the value form a group of their own.
SELECT status, COUNT(*), MAX(age) FROM app WHERE pk = 'ORG#1' GROUP BY status;
SELECT age % 3 AS rest, COUNT(*) FROM app GROUP BY rest;
SELECT upper(status), SUM(age) / COUNT(*) AS mean FROM app GROUP BY 1 HAVING COUNT(*) > 1 ORDER BY mean DESC;
SELECT (age > 2) AS old, COUNT(*) FROM app GROUP BY 1;
SELECT pk, COUNT(*) AS n FROM app GROUP BY pk HAVING n > 2;
SELECT pk, COUNT(*) FROM app GROUP BY pk ORDER BY count LIMIT 1;
SELECT sk, COUNT(*) FROM app GROUP BY pk;
SELECT * FROM app GROUP BY pk;
SELECT pk FROM app WHERE COUNT(*) > 1;
SELECT SUM(COUNT(*)) FROM app;
SELECT pk FROM app GROUP BY 2;

-- The least or greatest sort key of one partition takes one item.
SELECT MIN(sk) FROM app WHERE pk = 'ORG#1';
SELECT MAX(sk) FROM app WHERE pk = 'ORG#1';
SELECT MIN(sk), MAX(sk) FROM app WHERE pk = 'ORG#1';
SELECT MAX(age) FROM app.by_age WHERE pk = 'ORG#1';
SELECT MAX(sk) FROM app WHERE pk = 'ORG#1' AND status = 'open';
SELECT MAX(sk) FROM app WHERE pk IN ('ORG#1', 'ORG#2');

SELECT DISTINCT status FROM app ORDER BY status;
SELECT DISTINCT ON (pk) pk, sk, age FROM app ORDER BY pk, age DESC;

SELECT n, n * n AS square FROM generate_series(-1, 5) AS n WHERE n % 2 <> 0 ORDER BY n DESC LIMIT 3;
SELECT COUNT(*) FROM generate_series(2, 1) AS n;
SELECT * FROM generate_series(1, 2.5) AS n;
SELECT MAX(n) FROM (SELECT pk, COUNT(*) AS n FROM app GROUP BY pk);
SELECT * FROM (SELECT sk FROM app WHERE pk = 'ORG#1') LIMIT 1;
SELECT * FROM (SHOW PARTITIONS ON app) ORDER BY wcu DESC LIMIT 1;
SELECT * FROM (DELETE FROM app WHERE pk = 'ORG#1' RETURNING OLD);
