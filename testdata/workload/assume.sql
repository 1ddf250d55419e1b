-- ASSUME, AFTER and horizon.
SET seed = 1;
CREATE TABLE loans (id NUMBER PARTITION KEY, reader NUMBER, state STRING, GLOBAL INDEX by_reader (reader));
ASSUME loans HAS 1000 ITEMS;
INSERT INTO loans SELECT i AS id, i % 100 AS reader, 'out' AS state FROM generate_series(1, 400) AS i;
CREATE PATTERN mine RATE 10/s AS SELECT * FROM loans WHERE reader = random_int(0, 99);
CREATE PATTERN lend RATE 1/s AS INSERT INTO loans VALUES {id: random_int(1000, 999999999999), reader: 7, desk: 2};

ASSUME loans HAS 4000000 ITEMS AND 100000 DISTINCT reader AND 3 DISTINCT desk;
SHOW WORKLOAD;
SELECT index, items, bytes, limited_by, provisioned_month FROM (SHOW WORKLOAD BY INDEX);
SELECT index, items FROM (SHOW WORKLOAD BY INDEX AFTER 1 DAY);
SELECT index, items FROM (SHOW WORKLOAD BY INDEX AFTER 12 MONTHS);
SELECT index, items FROM (SHOW WORKLOAD BY INDEX AFTER 1 YEAR);

-- A later one replaces it, and it holds for a table that is rebuilt.
ASSUME loans HAS 800 ITEMS;
DROP TABLE loans;
CREATE TABLE loans (reader NUMBER PARTITION KEY, id NUMBER SORT KEY);
INSERT INTO loans SELECT i % 100, i FROM generate_series(1, 400) AS i;
SELECT items FROM (SHOW WORKLOAD BY INDEX);

ASSUME loans HAS 10 ITEMS AND 2 DISTINCT reader AND 5 DISTINCT raeder;
ASSUME lons HAS 10 ITEMS;
ASSUME loans HAS 0 ITEMS;
ASSUME loans HAS 2.5 ITEMS;
ASSUME loans HAS 'many' ITEMS;
ASSUME loans HAS 1000 ITEMS AND 1001 DISTINCT reader;
ASSUME loans HAS 1000 ITEMS AND 200 DISTINCT reader AND 300 DISTINCT reader;
CREATE TABLE assume (items NUMBER PARTITION KEY, has NUMBER, after NUMBER);
ASSUME assume HAS 1000 ITEMS AND 10 DISTINCT items;

SHOW WORKLOAD AFTER 3;
SHOW WORKLOAD AFTER -1 DAYS;
SHOW WORKLOAD AFTER 101 YEARS;
SET horizon = '0 days';
SET horizon = '2 years';
SET horizon = 6 months;
SET horizon = 'soon';
