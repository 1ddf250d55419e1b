-- With a local index, one partition key may hold only 10 GB. Here the limit is scaled down.
-- The last statement is meant to fail. To go on from there: keyql --keep-going -i examples/size-limit.sql
SET collection_limit = '1KB';

-- Two tables that answer the same question, with an index of each kind.
CREATE TABLE with_local  (sensor STRING PARTITION KEY, at NUMBER SORT KEY, heat NUMBER, LOCAL INDEX by_heat (heat));
CREATE TABLE with_global (sensor STRING PARTITION KEY, at NUMBER SORT KEY, heat NUMBER, GLOBAL INDEX by_heat (sensor, heat));

INSERT INTO with_local  VALUES ('kiln', 1, 90), ('kiln', 2, 94), ('kiln', 3, 97), ('kiln', 4, 99), ('porch', 1, 12);
INSERT INTO with_global VALUES ('kiln', 1, 90), ('kiln', 2, 94), ('kiln', 3, 97), ('kiln', 4, 99), ('porch', 1, 12);

-- Items and their local index entries both count, each with 100 bytes of overhead.
SHOW PARTITIONS ON with_local;

-- Another sensor has room, and the table with the global index has no limit.
INSERT INTO with_local  VALUES ('porch', 2, 13);
INSERT INTO with_global VALUES ('kiln', 5, 98);

-- The kiln is full, and the index that causes it cannot be dropped.
INSERT INTO with_local  VALUES ('kiln', 5, 98);
