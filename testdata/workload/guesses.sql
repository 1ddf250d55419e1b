-- A figure that rests on a guess says which.
SET seed = 1;
CREATE TABLE guests (id NUMBER PARTITION KEY, mail STRING, tier STRING,
  GLOBAL INDEX by_mail (mail), GLOBAL INDEX by_tier (tier));
INSERT INTO guests SELECT i, 'guest' || i || '@example.com', 'tier ' || i % 4 FROM generate_series(1, 200) AS i;
CREATE PATTERN login RATE 1/s AS SELECT * FROM guests WHERE mail = 'guest' || random_int(1, 9000) || '@example.com';
CREATE PATTERN tier RATE 1/s AS SELECT * FROM guests WHERE tier = 'tier 1';
ASSUME guests HAS 100000 ITEMS;
SELECT pattern, returned FROM (SHOW WORKLOAD);
ASSUME guests HAS 100000 ITEMS AND 100000 DISTINCT mail AND 4 DISTINCT tier;
SELECT pattern, returned FROM (SHOW WORKLOAD);
DROP PATTERN login; DROP PATTERN tier;

-- Keys that the text does not tell matter only to growth.
CREATE TABLE seats (id NUMBER PARTITION KEY);
CREATE PATTERN take RATE 1/s AS REPLACE INTO seats VALUES (random_int(1, 1000000) % 300);
SELECT items FROM (SHOW WORKLOAD BY INDEX);
SELECT items FROM (SHOW WORKLOAD BY INDEX AFTER 1 DAY);
CREATE OR REPLACE PATTERN take RATE 3/s AS INSERT INTO seats VALUES (7);
CREATE PATTERN leave RATE 1/s AS DELETE FROM seats WHERE id = 7;
SELECT items FROM (SHOW WORKLOAD BY INDEX AFTER 1 DAY);
