CREATE TABLE numbers (p STRING PARTITION KEY, n NUMBER SORT KEY);

-- Numbers are stored in one form, and sort by value.
INSERT INTO numbers VALUES ('a', 00042), ('a', 0042.1200), ('a', 1.5E2), ('a', +5), ('a', -0), ('a', .5), ('a', -7), ('a', -10),
  ('a', 99999999999999999999999999999999999998), ('a', 99999999999999999999999999999999999999);
SELECT n FROM numbers WHERE p = 'a';
INSERT INTO numbers VALUES ('a', 15e1);  -- duplicate_key

-- Arithmetic is exact, and refuses to round.
UPDATE numbers SET sum = 0.1 + 0.2, less = n - 42.5 WHERE p = 'a' AND n = 42 RETURNING NEW;
UPDATE numbers SET sum = 1E50 + 1 WHERE p = 'a' AND n = 42;  -- invalid_value

-- The edges of the range.
INSERT INTO numbers VALUES ('b', 1E-130), ('b', 9.9E125);
INSERT INTO numbers VALUES ('b', 1E-131);  -- invalid_value
INSERT INTO numbers VALUES ('b', 1E126);   -- invalid_value
INSERT INTO numbers VALUES ('b', 123456789012345678901234567890123456789);  -- invalid_value
INSERT INTO numbers VALUES ('b', 1.2.3);   -- invalid_value
