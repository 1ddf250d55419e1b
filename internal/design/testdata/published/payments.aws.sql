-- The items and patterns of examples/payments.sql, under the keys that AWS publishes.
CREATE TABLE aws (PK STRING PARTITION KEY, SK STRING SORT KEY,
  GLOBAL INDEX reminders (next_reminder STRING, last_reminder STRING) KEYS TOGETHER
    PROJECTION INCLUDE (sku, email, next_payment),
  GLOBAL INDEX payments (next_payment STRING, last_payment STRING) KEYS TOGETHER
    PROJECTION INCLUDE (sku, email, payment_day, amount, payment_details)) WITH (ttl = 'expires');
INSERT INTO aws SELECT account_id AS PK, 's#' || subscription_id AS SK, sku, email, payment_day, amount,
  payment_details, created, last_payment, next_payment, last_reminder, next_reminder FROM subscriptions;
INSERT INTO aws SELECT account_id AS PK, 'r#' || processed AS SK, sku, email, amount, expires FROM receipts;
ASSUME aws HAS 39200000 ITEMS AND 2800000 DISTINCT PK AND 28 DISTINCT next_payment AND 28 DISTINCT next_reminder;

CREATE PATTERN subscribe RATE 5000/day AS INSERT INTO aws VALUES {
  PK: uuid(), SK: 's#s0', sku: 'sku1', email: 'user@example.com', payment_day: 1, amount: 12.99,
  payment_details: repeat('x', 200), created: '2026-01-01',
  last_payment: '2026-01-01', next_payment: '2026-02-' || lpad(random_int(1, 28), 2, '0'),
  last_reminder: '2026-01-01', next_reminder: '2026-02-' || lpad(random_int(1, 28), 2, '0')};
CREATE PATTERN pay RATE 187000/day AS INSERT INTO aws VALUES {
  PK: 'a' || random_int(0, 2799999), SK: 'r#' || from_epoch(now()), sku: 'sku1', email: 'user@example.com',
  amount: 12.99, expires: now() + 180 * 86400};
CREATE PATTERN renew RATE 187000/day AS UPDATE aws
  SET next_payment = '2026-02-' || lpad(random_int(1, 28), 2, '0'),
    next_reminder = '2026-02-' || lpad(random_int(1, 28), 2, '0')
  WHERE PK = 'a' || random_int(0, 27) AND SK = 's#s' || random_int(0, 1);

CREATE PATTERN reminders_due RATE 1/day AS SELECT PK, SK, sku, email, next_payment
  FROM aws WHERE next_reminder = '2026-02-' || lpad(random_int(1, 28), 2, '0');
CREATE PATTERN payments_due RATE 1/day AS SELECT PK, SK, sku, email, payment_day, amount, payment_details
  FROM aws WHERE next_payment = '2026-02-' || lpad(random_int(1, 28), 2, '0');
CREATE PATTERN own_subscriptions RATE 20/s AS
  SELECT * FROM aws WHERE PK = 'a' || random_int(0, 27) AND begins_with(SK, 's#');
CREATE PATTERN own_receipts RATE 5/s AS
  SELECT * FROM aws WHERE PK = 'a' || random_int(0, 27) AND begins_with(SK, 'r#');
CREATE PATTERN subscription RATE 10/s AS
  SELECT * FROM aws WHERE PK = 'a' || random_int(0, 27) AND SK = 's#s' || random_int(0, 1);
