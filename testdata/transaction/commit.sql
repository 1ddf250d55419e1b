CREATE TABLE accounts (id STRING PARTITION KEY, balance NUMBER);
CREATE TABLE transfers (id NUMBER PARTITION KEY, amount NUMBER, GLOBAL INDEX by_amount (amount));
INSERT INTO accounts VALUES ('An', 100), ('Chi', 0), ('Old', 0);

-- Writes to any tables are made together, at twice the table's units.
BEGIN;
UPDATE accounts SET balance = balance - 30 WHERE id = 'An' AND balance >= 30;
UPDATE accounts SET balance = balance + 30 WHERE id = 'Chi';
DELETE FROM accounts WHERE id = 'Old';
INSERT INTO transfers VALUES (1, 30);
COMMIT;

START TRANSACTION;
REPLACE INTO accounts VALUES ('An', 0);
ROLLBACK;

BEGIN TRANSACTION;
COMMIT;

SELECT * FROM accounts ORDER BY id;
SELECT * FROM transfers WHERE amount = 30;
