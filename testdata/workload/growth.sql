-- What bounds a table: its throughput, its keys and its items' lifetimes.
SET seed = 1;

-- 60 writes a second on 3 provisioned units, 30 on a maximum of 60, and 10,000 on the quota.
CREATE TABLE pings (id STRING PARTITION KEY) THROUGHPUT (READ 3, WRITE 3);
CREATE TABLE capped (id STRING PARTITION KEY) WITH (max_write_units = 60);
CREATE TABLE flood (id STRING PARTITION KEY);
CREATE PATTERN ping RATE 60/s AS INSERT INTO pings VALUES (uuid());
CREATE PATTERN cap RATE 30/s AS INSERT INTO capped VALUES (uuid());
CREATE PATTERN pour RATE 10000/s AS INSERT INTO flood VALUES (uuid());
SELECT table, wcu, headroom, limited_by FROM (SHOW WORKLOAD BY INDEX);
DROP PATTERN ping; DROP PATTERN cap; DROP PATTERN pour;

-- Every call closes a ticket, though few are open: 1 unit for the table and 2 for the index.
CREATE TABLE tickets (id NUMBER PARTITION KEY, stage STRING, GLOBAL INDEX by_stage (stage));
INSERT INTO tickets SELECT i, CASE WHEN i % 25 = 0 THEN 'new' ELSE 'done' END FROM generate_series(1, 500) AS i;
CREATE PATTERN close RATE 40/s AS UPDATE tickets SET stage = 'done' WHERE id = random_int(1, 500) AND stage = 'new';
SELECT wcu FROM (SHOW WORKLOAD);
DROP PATTERN close;

-- Readings live for two hours, so there are 14,400. There can be only 365 tallies. Neither meets the limit.
CREATE TABLE readings (meter STRING PARTITION KEY, id STRING SORT KEY, LOCAL INDEX by_watts (watts NUMBER))
  WITH (ttl = 'until');
CREATE TABLE tallies (shop STRING PARTITION KEY, day NUMBER SORT KEY, LOCAL INDEX by_sold (sold NUMBER));
CREATE PATTERN sense RATE 2/s AS INSERT INTO readings VALUES {meter: 'm', id: uuid(), watts: 5, until: now() + 7200};
CREATE PATTERN sell RATE 90/s AS UPSERT tallies ADD sold 1 WHERE shop = 'a' AND day = random_int(1, 365);
SELECT table, index, items, days_to_limit FROM (SHOW WORKLOAD BY INDEX AFTER 2 YEARS);
