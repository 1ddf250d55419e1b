-- The items and patterns of shop.sql, under the keys that AWS publishes. An id's first letter says its kind.
CREATE TABLE aws (PK STRING PARTITION KEY, SK STRING SORT KEY,
  GLOBAL INDEX GSI1 (PK1 STRING, SK1 STRING) KEYS TOGETHER, GLOBAL INDEX GSI2 (PK2 STRING, SK2 STRING) KEYS TOGETHER);
INSERT INTO aws SELECT customer_id AS PK, 'c' AS SK, email, name FROM customers;
INSERT INTO aws SELECT product_id AS PK, 'p' AS SK, name, description, price FROM products;
INSERT INTO aws SELECT warehouse_id AS PK, 'w' AS SK, address FROM warehouses;
INSERT INTO aws SELECT product_id AS PK, warehouse_id AS SK, warehouse_id AS PK2, product_id AS SK2, quantity
  FROM stock;
INSERT INTO aws SELECT order_id AS PK, customer_id AS SK, date FROM orders;
INSERT INTO aws SELECT order_id AS PK, product_id AS SK, product_id AS PK1, date AS SK1, customer_id AS PK2,
  'p' || date AS SK2, price, quantity FROM order_items;
INSERT INTO aws SELECT order_id AS PK, invoice_id AS SK, invoice_id AS PK1, 'i' AS SK1, customer_id AS PK2,
  'i' || date AS SK2, amount, payments FROM invoices;
INSERT INTO aws SELECT order_id AS PK, shipment_id AS SK, shipment_id AS PK1, 'h' AS SK1, warehouse_id AS PK2,
  shipment_id AS SK2, date, address FROM shipments;
INSERT INTO aws SELECT order_id AS PK, shipment_item_id AS SK, shipment_id AS PK1, product_id AS SK1, quantity
  FROM shipment_items;
ASSUME aws HAS 67400000 ITEMS AND 11400000 DISTINCT PK AND 14000000 DISTINCT PK1 AND 3400000 DISTINCT PK2;

CREATE PATTERN order_placed RATE 30/min AS INSERT INTO aws VALUES {PK: uuid(), SK: 'c' || random_int(0, 2999999), date:
  from_epoch(now())};
CREATE PATTERN item_ordered RATE 90/min AS INSERT INTO aws VALUES {PK: uuid(), SK: 'p' || random_int(0, 1999999), PK1: 'p' || random_int(0, 1999999), SK1: from_epoch(now()), PK2: 'c' || random_int(0, 2999999), SK2: 'p' || from_epoch(now()), price:
  25, quantity: 1};
CREATE PATTERN invoiced RATE 30/min AS INSERT INTO aws VALUES {PK: uuid(), SK: 'i' || uuid(), PK1: uuid(), SK1: 'i',
  PK2: 'c' || random_int(0, 2999999), SK2: 'i' || from_epoch(now()), amount: 75, payments: [repeat('x', 100)]};
CREATE PATTERN shipped RATE 30/min AS INSERT INTO aws VALUES {PK: uuid(), SK: 'h' || uuid(), PK1: uuid(), SK1: 'h',
  PK2: 'w' || random_int(0, 399999), SK2: 'h' || uuid(), date: from_epoch(now()), address: repeat('x', 100)};
CREATE PATTERN item_shipped RATE 90/min AS INSERT INTO aws VALUES {PK: uuid(), SK: 't' || uuid(), PK1: uuid(), SK1:
  'p' || random_int(0, 1999999), quantity: 1};
CREATE PATTERN restock RATE 90/min AS UPDATE aws SET quantity = random_int(1, 500) WHERE PK = 'p' || random_int(0, 19)
  AND SK = 'w' || random_int(0, 3);
CREATE PATTERN customer RATE 20/s AS SELECT * FROM aws WHERE PK = 'c' || random_int(0, 29) AND SK = 'c';
CREATE PATTERN product RATE 100/s AS SELECT * FROM aws WHERE PK = 'p' || random_int(0, 19) AND SK = 'p';
CREATE PATTERN warehouse RATE 1/s AS SELECT * FROM aws WHERE PK = 'w' || random_int(0, 3) AND SK = 'w';
CREATE PATTERN product_stock RATE 50/s AS SELECT * FROM aws WHERE PK = 'p' || random_int(0, 19) AND begins_with(SK,
  'w');
CREATE PATTERN order_products RATE 5/s AS SELECT * FROM aws WHERE PK = 'o' || random_int(0, 59) AND begins_with(SK,
  'p');
CREATE PATTERN order_invoice RATE 2/s AS SELECT * FROM aws WHERE PK = 'o' || random_int(0, 59) AND begins_with(SK,
  'i');
CREATE PATTERN order_shipments RATE 5/s AS SELECT * FROM aws WHERE PK = 'o' || random_int(0, 59) AND begins_with(SK,
  'h');
CREATE PATTERN product_sales RATE 1/s AS SELECT * FROM aws WHERE PK1 = 'p' || random_int(0, 19) AND SK1 BETWEEN
  from_epoch(now() - 30 * 86400) AND from_epoch(now());
CREATE PATTERN invoice RATE 1/s AS SELECT * FROM aws WHERE PK1 = 'i' || random_int(0, 59) AND SK1 = 'i';
CREATE PATTERN invoice_payments RATE 1/s AS SELECT payments FROM aws WHERE PK1 = 'i' || random_int(0, 59) AND SK1 =
  'i';
CREATE PATTERN warehouse_shipments RATE 6/min AS SELECT * FROM aws WHERE PK2 = 'w' || random_int(0, 3) AND
  begins_with(SK2, 'h');
CREATE PATTERN warehouse_stock RATE 6/min AS SELECT * FROM aws WHERE PK2 = 'w' || random_int(0, 3) AND
  begins_with(SK2, 'p');
CREATE PATTERN customer_invoices RATE 2/s AS SELECT * FROM aws WHERE PK2 = 'c' || random_int(0, 29) AND SK2 BETWEEN
  'i' || from_epoch(now() - 30 * 86400) AND 'i' || from_epoch(now());
CREATE PATTERN customer_products RATE 2/s AS SELECT * FROM aws WHERE PK2 = 'c' || random_int(0, 29) AND SK2 BETWEEN
  'p' || from_epoch(now() - 30 * 86400) AND 'p' || from_epoch(now());
CREATE PATTERN mixed_order RATE 10/s AS SELECT * FROM aws WHERE PK = 'o' || random_int(0, 59);
CREATE PATTERN mixed_shipment RATE 2/s AS SELECT * FROM aws WHERE PK1 = 'h' || random_int(0, 59);
