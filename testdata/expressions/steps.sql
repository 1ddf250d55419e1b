.read tickets.txt

EXPLAIN SELECT upper(sk) FROM app WHERE pk = 'ORG#1' AND hours > 1 AND age % 2 = 1 ORDER BY -age LIMIT 2;
EXPLAIN SELECT status, COUNT(*) FROM app WHERE pk = 'ORG#1' GROUP BY status HAVING SUM(age) > 1;
EXPLAIN SELECT pk, COUNT(*) FROM app GROUP BY pk;
EXPLAIN SELECT DISTINCT ON (pk) * FROM app ORDER BY pk, age DESC;
EXPLAIN SELECT MAX(sk) FROM app WHERE pk = 'ORG#1';
EXPLAIN INSERT INTO app SELECT 'a' AS pk, uuid() AS sk FROM generate_series(1, 3) AS n;
EXPLAIN SELECT sk FROM app WHERE pk = 'ORG#' || 1 AND sk LIKE 'ab_1' PAGE 2;
