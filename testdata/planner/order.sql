-- ORDER BY uses a local index where that cannot change the rows.
CREATE TABLE orders (
  customer STRING PARTITION KEY, id NUMBER SORT KEY, total NUMBER NOT NULL, sent NUMBER, size NUMBER NOT NULL,
  LOCAL INDEX by_total (total), LOCAL INDEX by_sent (sent), LOCAL INDEX by_size (size) PROJECTION KEYS_ONLY
);
INSERT INTO orders SELECT 'a' AS customer, n AS id, n % 500 AS total, n AS size FROM generate_series(1, 1000) AS n;
UPDATE orders SET sent = id WHERE customer = 'a' AND id <= 2;
SELECT id, total FROM orders WHERE customer = 'a' ORDER BY total DESC LIMIT 3;
SELECT id, total FROM orders USING PRIMARY WHERE customer = 'a' ORDER BY total DESC LIMIT 3;
EXPLAIN SELECT id FROM orders WHERE customer = 'a' ORDER BY total LIMIT 3 CONSISTENT;

-- An index that may lack items serves only a condition that asks for its key.
SELECT id, sent FROM orders WHERE customer = 'a' ORDER BY sent LIMIT 3;
SELECT id, sent FROM orders WHERE customer = 'a' AND sent IS NOT NULL ORDER BY sent LIMIT 3;

-- Fetching a few items is worth it, and fetching all is not.
SELECT id, total FROM orders WHERE customer = 'a' ORDER BY size DESC LIMIT 2;
EXPLAIN SELECT id, total FROM orders WHERE customer = 'a' ORDER BY size DESC;

-- A narrower range of the table's key comes first.
SELECT id FROM orders WHERE customer = 'a' AND id < 4 ORDER BY total DESC LIMIT 2;

-- An outer LIMIT stops the inner read, unless all its rows are needed.
SELECT id FROM (SELECT * FROM (SELECT * FROM orders)) LIMIT 2;
SELECT id FROM (SELECT id FROM orders WHERE customer = 'a' ORDER BY total DESC) LIMIT 2;
SELECT id FROM (SELECT id FROM orders LIMIT 100) WHERE id > 4 LIMIT 2;
SELECT id FROM (SELECT id FROM orders) ORDER BY id DESC LIMIT 2;
