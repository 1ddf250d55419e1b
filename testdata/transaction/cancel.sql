CREATE TABLE accounts (id STRING PARTITION KEY, balance NUMBER);
INSERT INTO accounts VALUES ('An', 100), ('Chi', 0);

-- A condition that fails cancels the whole.
BEGIN;
UPDATE accounts SET balance = balance + 500 WHERE id = 'Chi';
UPDATE accounts SET balance = balance - 500 WHERE id = 'An' AND balance >= 500;
COMMIT;  -- transaction_cancelled

-- So do a missing item and a key that is taken.
BEGIN;
INSERT INTO accounts VALUES ('New', 1);
DELETE FROM accounts WHERE id = 'Nobody';
COMMIT;  -- transaction_cancelled
BEGIN;
DELETE FROM accounts WHERE id = 'Chi';
INSERT INTO accounts VALUES ('An', 1);
COMMIT;  -- transaction_cancelled

-- After a write is refused, the others cannot be committed without it.
BEGIN;
DELETE FROM accounts WHERE id = 'Chi';
UPDATE accounts SET balance = 1 WHERE id = 'Chi';                -- transaction_invalid
UPDATE accounts SET balance = 1 WHERE balance = 0 ALLOW SCAN;    -- transaction_invalid
DELETE FROM accounts WHERE id = 'An' RETURNING OLD;              -- transaction_invalid
INSERT INTO accounts VALUES (7, 0);                              -- key_type
COMMIT;  -- transaction_cancelled

-- A transaction holds only writes.
BEGIN;
BEGIN;                    -- transaction_invalid
SELECT * FROM accounts;   -- transaction_invalid
DROP TABLE accounts;      -- transaction_invalid
ROLLBACK;
COMMIT;                   -- transaction_invalid

SELECT * FROM accounts ORDER BY id;

-- A script that ends in a transaction writes nothing, and says so.
BEGIN;
DELETE FROM accounts WHERE id = 'An';
