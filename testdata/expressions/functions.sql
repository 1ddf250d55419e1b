SELECT lower('ÉA') AS a, upper('éa') AS b, trim('  a b ') AS c, length('tên') AS d, replace('a-b-c', '-', '+') AS e, repeat('ab', 2) AS f;
SELECT substr('têntên', 2, 3) AS a, substr('abc', 2) AS b, substr('abc', 0, 2) AS c, substr('abc', 9) AS d;
SELECT split_part('a#b#c', '#', 2) AS a, split_part('a#b#c', '#', -1) AS b, split_part('a', '#', 2) AS c;
SELECT lpad(42, 5, '0') AS a, lpad('é', 4, 'xy') AS b, lpad('abcdef', 3) AS c;
SELECT substr('abc', 1, -1);
SELECT split_part('a', '#', 0);
SELECT abs(-1.5), floor(-1.5), ceil(-1.5), ceil(-0.5), round(2.5), round(-2.5), round(1.256, 2), round(1250, -2);

-- 3421780262 is the published check value of the IEEE checksum.
SELECT crc32('123456789'), crc32(123456789) % 10;

SET clock = 'manual';
SELECT now(), from_epoch(now()), to_epoch('2026-01-01T01:00:00+01:00') AS a, to_epoch('1970-01-02') AS b, to_epoch('soon') AS c;
WAIT 90s;
SELECT from_epoch(now()) AS later, from_epoch(-0.5) AS before;
SELECT from_epoch(1767225600000);

-- A random function is drawn for each row, and a seed repeats it.
SET seed = 7;
SELECT uuid(), random() FROM generate_series(1, 2) AS n;
SET seed = 7;
SELECT uuid(), random() FROM generate_series(1, 2) AS n;
SELECT random_int(1, 3) AS k, round(COUNT(*), -3) AS about FROM generate_series(1, 9000) AS n GROUP BY k;
SELECT pick('a', 'b') AS k, round(COUNT(*), -3) AS about FROM generate_series(1, 8000) AS n GROUP BY k;
SELECT zipf(3) AS k, round(COUNT(*), -3) AS about FROM generate_series(1, 11000) AS n GROUP BY k;
SELECT random_int(1, 2) AS a, random_int(1, 2) AS b FROM generate_series(1, 100) AS n GROUP BY a, b;
SELECT (SUM(random()) <> SUM(random())) AS apart FROM generate_series(1, 3) AS n;
SELECT random_int(2, 1);
SELECT zipf(0);

-- In a condition it is drawn once, so it can give a key.
CREATE TABLE orgs (pk STRING PARTITION KEY);
INSERT INTO orgs SELECT 'ORG#' || n AS pk FROM generate_series(1, 200) AS n;
SELECT pk FROM orgs WHERE pk = 'ORG#' || zipf(200);
SELECT pk FROM orgs WHERE pk = 'ORG#' || zipf(200);
SELECT pk FROM orgs WHERE pk = 'ORG#' || zipf(200);

SELECT lowr('A');
SELECT substr('a');
SELECT SUM(*) FROM orgs;
