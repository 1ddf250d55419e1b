-- Each write below takes 1 WCU of the table, and 2 of each of the five local indexes.
CREATE TABLE votes (poll STRING PARTITION KEY, id NUMBER SORT KEY, n NUMBER,
  LOCAL INDEX ix1 (n), LOCAL INDEX ix2 (n), LOCAL INDEX ix3 (n), LOCAL INDEX ix4 (n), LOCAL INDEX ix5 (n));
INSERT INTO votes VALUES ('cold', 0, 0),
  ('hot', 0, 0), ('hot', 1, 0), ('hot', 2, 0), ('hot', 3, 0), ('hot', 4, 0), ('hot', 5, 0), ('hot', 6, 0), ('hot', 7, 0), ('hot', 8, 0), ('hot', 9, 0),
  ('hot', 10, 0), ('hot', 11, 0), ('hot', 12, 0), ('hot', 13, 0), ('hot', 14, 0), ('hot', 15, 0), ('hot', 16, 0), ('hot', 17, 0), ('hot', 18, 0), ('hot', 19, 0),
  ('hot', 20, 0), ('hot', 21, 0), ('hot', 22, 0), ('hot', 23, 0), ('hot', 24, 0), ('hot', 25, 0), ('hot', 26, 0), ('hot', 27, 0), ('hot', 28, 0), ('hot', 29, 0),
  ('hot', 30, 0), ('hot', 31, 0), ('hot', 32, 0), ('hot', 33, 0), ('hot', 34, 0), ('hot', 35, 0), ('hot', 36, 0), ('hot', 37, 0), ('hot', 38, 0), ('hot', 39, 0),
  ('hot', 40, 0), ('hot', 41, 0), ('hot', 42, 0), ('hot', 43, 0), ('hot', 44, 0), ('hot', 45, 0), ('hot', 46, 0), ('hot', 47, 0), ('hot', 48, 0), ('hot', 49, 0),
  ('hot', 50, 0), ('hot', 51, 0), ('hot', 52, 0), ('hot', 53, 0), ('hot', 54, 0), ('hot', 55, 0), ('hot', 56, 0), ('hot', 57, 0), ('hot', 58, 0), ('hot', 59, 0),
  ('hot', 60, 0), ('hot', 61, 0), ('hot', 62, 0), ('hot', 63, 0), ('hot', 64, 0), ('hot', 65, 0), ('hot', 66, 0), ('hot', 67, 0), ('hot', 68, 0), ('hot', 69, 0),
  ('hot', 70, 0), ('hot', 71, 0), ('hot', 72, 0), ('hot', 73, 0), ('hot', 74, 0), ('hot', 75, 0), ('hot', 76, 0), ('hot', 77, 0), ('hot', 78, 0), ('hot', 79, 0),
  ('hot', 80, 0), ('hot', 81, 0), ('hot', 82, 0), ('hot', 83, 0), ('hot', 84, 0), ('hot', 85, 0), ('hot', 86, 0), ('hot', 87, 0), ('hot', 88, 0), ('hot', 89, 0),
  ('hot', 90, 0), ('hot', 91, 0), ('hot', 92, 0), ('hot', 93, 0), ('hot', 94, 0), ('hot', 95, 0), ('hot', 96, 0), ('hot', 97, 0), ('hot', 98, 0), ('hot', 99, 0);
SET partition_limits = TRUE;
UPDATE votes ADD n 1 WHERE poll = 'hot' AND id < 90;
UPDATE votes ADD n 1 WHERE poll = 'hot' AND id = 90;
UPDATE votes ADD n 1 WHERE poll = 'cold' AND id = 0;
WAIT 1s;
UPDATE votes ADD n 1 WHERE poll = 'hot' AND id = 90;
WAIT 1h;
UPDATE votes ADD n 1 WHERE poll = 'hot';
