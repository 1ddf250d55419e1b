-- A global key of several attributes keeps its order.
IMPORT MODEL FROM 'readings.json';
SHOW CREATE TABLE readings;
INSERT INTO readings (id, site, floor, day, hour) VALUES
  ('a', 'mill', 2, 'mon', 14), ('b', 'mill', 2, 'mon', 9), ('c', 'mill', 3, 'mon', 9);
SELECT id, hour FROM readings WHERE site = 'mill' AND floor = 2 AND day = 'mon' AND hour > 0;
SHOW CREATE TABLE readings AS TERRAFORM;
