-- Monthly subscriptions, as plain tables and patterns. To see their design: keyql design examples/payments.sql
-- The task is from the DynamoDB Developer Guide, "Recurring payments schema design". The items and rates are ours.
SET seed = 1;

-- One table for each kind of item, whose key is its identity. A receipt expires after six months.
CREATE TABLE subscriptions (account_id STRING PARTITION KEY, subscription_id STRING SORT KEY);
CREATE TABLE receipts (account_id STRING PARTITION KEY, processed STRING SORT KEY) WITH (ttl = 'expires');

-- A sample: 28 accounts, each with two subscriptions and their receipts.
INSERT INTO subscriptions SELECT 'a' || n % 28 AS account_id, 's' || floor(n / 28) AS subscription_id,
  'sku' || n % 7 AS sku, 'user' || n % 28 || '@example.com' AS email, n % 28 + 1 AS payment_day, 12.99 AS amount,
  repeat('x', 200) AS payment_details, '2025-06-01' AS created,
  '2026-01-' || lpad(n % 28 + 1, 2, '0') AS last_payment, '2026-02-' || lpad(n % 28 + 1, 2, '0') AS next_payment,
  '2026-01-' || lpad((n + 25) % 28 + 1, 2, '0') AS last_reminder,
  '2026-02-' || lpad((n + 25) % 28 + 1, 2, '0') AS next_reminder FROM generate_series(0, 55) AS n;
INSERT INTO receipts SELECT 'a' || n % 28 AS account_id, from_epoch(now() - n * 46000) AS processed,
  'sku' || n % 7 AS sku, 'user' || n % 28 || '@example.com' AS email, 12.99 AS amount,
  now() - n * 46000 + 180 * 86400 AS expires FROM generate_series(1, 336) AS n;

-- The real size.
ASSUME subscriptions HAS 5600000 ITEMS AND 2800000 DISTINCT account_id
  AND 28 DISTINCT next_payment AND 28 DISTINCT next_reminder;
ASSUME receipts HAS 33600000 ITEMS AND 2800000 DISTINCT account_id;

-- The writes. Each subscription is paid once a month.
CREATE PATTERN subscribe RATE 5000/day AS INSERT INTO subscriptions VALUES {
  account_id: uuid(), subscription_id: 's0', sku: 'sku1', email: 'user@example.com', payment_day: 1, amount: 12.99,
  payment_details: repeat('x', 200), created: '2026-01-01',
  last_payment: '2026-01-01', next_payment: '2026-02-' || lpad(random_int(1, 28), 2, '0'),
  last_reminder: '2026-01-01', next_reminder: '2026-02-' || lpad(random_int(1, 28), 2, '0')};
CREATE PATTERN pay RATE 187000/day AS INSERT INTO receipts VALUES {
  account_id: 'a' || random_int(0, 2799999), processed: from_epoch(now()), sku: 'sku1', email: 'user@example.com',
  amount: 12.99, expires: now() + 180 * 86400};
CREATE PATTERN renew RATE 187000/day AS UPDATE subscriptions
  SET next_payment = '2026-02-' || lpad(random_int(1, 28), 2, '0'),
    next_reminder = '2026-02-' || lpad(random_int(1, 28), 2, '0')
  WHERE account_id = 'a' || random_int(0, 27) AND subscription_id = 's' || random_int(0, 1);

-- The reads: two daily jobs, and the account's pages.
CREATE PATTERN reminders_due RATE 1/day AS SELECT account_id, subscription_id, sku, email, next_payment
  FROM subscriptions WHERE next_reminder = '2026-02-' || lpad(random_int(1, 28), 2, '0');
CREATE PATTERN payments_due RATE 1/day AS
  SELECT account_id, subscription_id, sku, email, payment_day, amount, payment_details
  FROM subscriptions WHERE next_payment = '2026-02-' || lpad(random_int(1, 28), 2, '0');
CREATE PATTERN own_subscriptions RATE 20/s AS SELECT * FROM subscriptions WHERE account_id = 'a' || random_int(0, 27);
CREATE PATTERN own_receipts RATE 5/s AS SELECT * FROM receipts WHERE account_id = 'a' || random_int(0, 27);
CREATE PATTERN subscription RATE 10/s AS SELECT * FROM subscriptions
  WHERE account_id = 'a' || random_int(0, 27) AND subscription_id = 's' || random_int(0, 1);
