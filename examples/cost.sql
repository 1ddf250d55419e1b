-- Every index costs money, and its projection decides how much.
CREATE TABLE posts (
  id NUMBER PARTITION KEY, author STRING, body STRING, likes NUMBER,
  GLOBAL INDEX copies_all  (author),
  GLOBAL INDEX copies_keys (author) PROJECTION KEYS_ONLY);

-- An insert is paid for three times.
INSERT INTO posts VALUES
  (1, 'An',  'The ferry leaves at six, and the harbour is still dark.', 0),
  (2, 'An',  'Rain all day. The market moved under the bridge.', 0),
  (3, 'Chi', 'First mangoes of the year.', 0);

-- A like reaches only the index that copies it.
UPDATE posts SET likes = likes + 1 WHERE id IN (1, 2, 3);

-- The narrow index pays when it is read instead: whatever it lacks takes a get for each item.
SELECT likes FROM posts USING INDEX copies_all WHERE author = 'An';
SELECT likes FROM posts USING INDEX copies_keys FETCH WHERE author = 'An';

-- On demand, the bill is storage and requests. SHOW SETTINGS lists the prices.
SHOW CAPACITY;
SHOW COST;

-- Provisioned, each global index has a budget of its own, billed whether used or not.
ALTER TABLE posts SET THROUGHPUT (READ 100, WRITE 100);
SHOW COST;
