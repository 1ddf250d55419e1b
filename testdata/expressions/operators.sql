.read tickets.txt

-- A column is named by its text. Arithmetic is exact, and a quotient has 38 digits.
SELECT 1 + 1, 2 + 3 * 4, (2 + 3) * 4, 10 - 2 - 3, 1 -1, -(1 + 2), 0.1 + 0.2, 7 / 2, -7 % 3, 5.5 % 2, 2 / 3;
SELECT 1 / 0;
SELECT 1 % 0;
SELECT 99999999999999999999999999999999999999 + 0.5;
SELECT 'n' || 1 + 2 || 0.50 AS joined, CAST(12 AS STRING) || '' AS text, CAST(' 1e2 ' AS NUMBER) AS n, CAST('x' AS NUMBER) AS none;
SELECT CAST(1 AS BOOLEAN);
SELECT age;

SELECT sk, CASE WHEN age > 5 THEN 'old' WHEN age > 2 THEN 'new' END AS a, CASE status WHEN 'open' THEN 1 ELSE 0 END AS b FROM app WHERE pk = 'ORG#1';
SELECT m['a b'] + 1 AS next, [age + 1, {twice: age * 2}] AS nested FROM app WHERE pk = 'ORG#1' AND sk = 'abc1';
SELECT *, age * 2 AS twice FROM app WHERE pk = 'ORG#2';

-- In a read, a missing or mistyped operand makes the result missing. In a SET it is an error.
SELECT sk, hours * 2, coalesce(hours, status, 'none') AS known FROM app WHERE pk = 'ORG#1' ORDER BY -age, sk;
UPDATE app SET twice = hours * 2 WHERE pk = 'ORG#1' AND sk = 'b%';
UPDATE app SET twice = hours * 2 WHERE pk = 'ORG#2' AND sk = 'z';

-- A prefix of the sort key is a key condition, so only the matches are read.
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk LIKE 'abc%';
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk LIKE 'ab_';
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk NOT LIKE 'abc%';
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk LIKE '%!%' ESCAPE '!';
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk LIKE 'a!' ESCAPE '!';
SELECT sk FROM app WHERE pk = 'ORG#1' AND sk LIKE 'a' ESCAPE '!!';

-- What names no attribute is worked out once. An expression of the key never hides a scan.
SELECT COUNT(*) FROM app WHERE pk = 'ORG#' || 1 + 1;
SELECT sk FROM app WHERE lower(pk) = 'org#2';
SELECT sk FROM app WHERE pk LIKE 'ORG#%';
SELECT sk FROM app WHERE lower(pk) = 'org#2' ALLOW SCAN;

-- No new word is reserved.
INSERT INTO app VALUES {pk: 'words', sk: 'a' || 1, group: 1, case: 2, like: 3, distinct: 4, page: 5, having: 6, end: 7, cast: 8, when: 9, after: 10};
SELECT group, case, like FROM app WHERE pk = 'words';
SELECT distinct, page, having, end, cast, when, after FROM app WHERE pk = 'words' AND like = 3 AND case = 2 ORDER BY page;
SELECT distinct FROM app WHERE pk = 'words';
SELECT case FROM app WHERE pk = 'words' ORDER BY case DESC;
SELECT group, SUM(case + like) AS end FROM app WHERE pk = 'words' GROUP BY group HAVING MAX(having) = 6;
