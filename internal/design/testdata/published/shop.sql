-- A marketplace, with a warehouse for each seller. A page of several kinds of item takes a mixed_ pattern for each.
SET seed = 1;
CREATE TABLE customers (customer_id STRING PARTITION KEY);
CREATE TABLE products (product_id STRING PARTITION KEY);
CREATE TABLE warehouses (warehouse_id STRING PARTITION KEY);
CREATE TABLE stock (product_id STRING PARTITION KEY, warehouse_id STRING SORT KEY);
CREATE TABLE orders (order_id STRING PARTITION KEY);
CREATE TABLE order_items (order_id STRING PARTITION KEY, product_id STRING SORT KEY);
CREATE TABLE invoices (invoice_id STRING PARTITION KEY);
CREATE TABLE shipments (shipment_id STRING PARTITION KEY);
CREATE TABLE shipment_items (shipment_item_id STRING PARTITION KEY);

INSERT INTO customers SELECT 'c' || n AS customer_id, 'user' || n || '@example.com' AS email, 'Name ' || n AS name
  FROM generate_series(0, 29) AS n;
INSERT INTO products SELECT 'p' || n AS product_id, 'Product ' || n AS name, repeat('x', 500) AS description,
  25 AS price FROM generate_series(0, 19) AS n;
INSERT INTO warehouses SELECT 'w' || n AS warehouse_id, repeat('x', 100) AS address FROM generate_series(0, 3) AS n;
INSERT INTO stock SELECT 'p' || floor(n / 4) AS product_id, 'w' || n % 4 AS warehouse_id, 50 AS quantity
  FROM generate_series(0, 79) AS n;
INSERT INTO orders SELECT 'o' || n AS order_id, 'c' || n % 30 AS customer_id, from_epoch(now() - n * 200000) AS date
  FROM generate_series(0, 59) AS n;
INSERT INTO order_items SELECT 'o' || floor(n / 3) AS order_id, 'p' || n % 20 AS product_id,
  'c' || floor(n / 3) % 30 AS customer_id, from_epoch(now() - floor(n / 3) * 200000) AS date, 25 AS price,
  1 AS quantity FROM generate_series(0, 179) AS n;
INSERT INTO invoices SELECT 'i' || n AS invoice_id, 'o' || n AS order_id, 'c' || n % 30 AS customer_id,
  from_epoch(now() - n * 200000) AS date, 75 AS amount, [repeat('x', 100)] AS payments FROM generate_series(0, 59) AS n;
INSERT INTO shipments SELECT 'h' || n AS shipment_id, 'o' || n AS order_id, 'w' || n % 4 AS warehouse_id,
  from_epoch(now() - n * 200000) AS date, repeat('x', 100) AS address FROM generate_series(0, 59) AS n;
INSERT INTO shipment_items SELECT 't' || n AS shipment_item_id, 'o' || floor(n / 3) AS order_id,
  'h' || floor(n / 3) AS shipment_id, 'p' || n % 20 AS product_id, 1 AS quantity FROM generate_series(0, 179) AS n;

ASSUME customers HAS 3000000 ITEMS;
ASSUME products HAS 2000000 ITEMS;
ASSUME warehouses HAS 400000 ITEMS;
ASSUME stock HAS 8000000 ITEMS AND 2000000 DISTINCT product_id AND 400000 DISTINCT warehouse_id;
ASSUME orders HAS 6000000 ITEMS AND 3000000 DISTINCT customer_id;
ASSUME order_items HAS 18000000 ITEMS AND 6000000 DISTINCT order_id AND 2000000 DISTINCT product_id
  AND 3000000 DISTINCT customer_id;
ASSUME invoices HAS 6000000 ITEMS AND 6000000 DISTINCT order_id AND 3000000 DISTINCT customer_id;
ASSUME shipments HAS 6000000 ITEMS AND 6000000 DISTINCT order_id AND 400000 DISTINCT warehouse_id;
ASSUME shipment_items HAS 18000000 ITEMS AND 6000000 DISTINCT order_id AND 6000000 DISTINCT shipment_id;

CREATE PATTERN order_placed RATE 30/min AS INSERT INTO orders VALUES {order_id: uuid(), customer_id: 'c' || random_int(0, 2999999), date: from_epoch(now())};
CREATE PATTERN item_ordered RATE 90/min AS INSERT INTO order_items VALUES {order_id: uuid(), product_id: 'p' || random_int(0, 1999999), customer_id: 'c' || random_int(0, 2999999), date: from_epoch(now()), price: 25, quantity: 1};
CREATE PATTERN invoiced RATE 30/min AS INSERT INTO invoices VALUES {invoice_id: uuid(), order_id: uuid(), customer_id:
  'c' || random_int(0, 2999999), date: from_epoch(now()), amount: 75, payments: [repeat('x', 100)]};
CREATE PATTERN shipped RATE 30/min AS INSERT INTO shipments VALUES {shipment_id: uuid(), order_id: uuid(),
  warehouse_id: 'w' || random_int(0, 399999), date: from_epoch(now()), address: repeat('x', 100)};
CREATE PATTERN item_shipped RATE 90/min AS INSERT INTO shipment_items VALUES {shipment_item_id: uuid(), order_id:
  uuid(), shipment_id: uuid(), product_id: 'p' || random_int(0, 1999999), quantity: 1};
CREATE PATTERN restock RATE 90/min AS UPDATE stock SET quantity = random_int(1, 500) WHERE product_id = 'p' ||
  random_int(0, 19) AND warehouse_id = 'w' || random_int(0, 3);
CREATE PATTERN customer RATE 20/s AS SELECT * FROM customers WHERE customer_id = 'c' || random_int(0, 29);
CREATE PATTERN product RATE 100/s AS SELECT * FROM products WHERE product_id = 'p' || random_int(0, 19);
CREATE PATTERN warehouse RATE 1/s AS SELECT * FROM warehouses WHERE warehouse_id = 'w' || random_int(0, 3);
CREATE PATTERN product_stock RATE 50/s AS SELECT * FROM stock WHERE product_id = 'p' || random_int(0, 19);
CREATE PATTERN order_products RATE 5/s AS SELECT * FROM order_items WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN order_invoice RATE 2/s AS SELECT * FROM invoices WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN order_shipments RATE 5/s AS SELECT * FROM shipments WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN product_sales RATE 1/s AS SELECT * FROM order_items WHERE product_id = 'p' || random_int(0, 19) AND
  date BETWEEN from_epoch(now() - 30 * 86400) AND from_epoch(now());
CREATE PATTERN invoice RATE 1/s AS SELECT * FROM invoices WHERE invoice_id = 'i' || random_int(0, 59);
CREATE PATTERN invoice_payments RATE 1/s AS SELECT payments FROM invoices WHERE invoice_id = 'i' || random_int(0, 59);
CREATE PATTERN warehouse_shipments RATE 6/min AS SELECT * FROM shipments WHERE warehouse_id = 'w' || random_int(0, 3);
CREATE PATTERN warehouse_stock RATE 6/min AS SELECT * FROM stock WHERE warehouse_id = 'w' || random_int(0, 3);
CREATE PATTERN customer_invoices RATE 2/s AS SELECT * FROM invoices WHERE customer_id = 'c' || random_int(0, 29) AND
  date BETWEEN from_epoch(now() - 30 * 86400) AND from_epoch(now());
CREATE PATTERN customer_products RATE 2/s AS SELECT * FROM order_items WHERE customer_id = 'c' || random_int(0, 29)
  AND date BETWEEN from_epoch(now() - 30 * 86400) AND from_epoch(now());
CREATE PATTERN mixed_order_1 RATE 10/s AS SELECT * FROM orders WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN mixed_order_2 RATE 10/s AS SELECT * FROM order_items WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN mixed_order_3 RATE 10/s AS SELECT * FROM invoices WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN mixed_order_4 RATE 10/s AS SELECT * FROM shipments WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN mixed_order_5 RATE 10/s AS SELECT * FROM shipment_items WHERE order_id = 'o' || random_int(0, 59);
CREATE PATTERN mixed_shipment_1 RATE 2/s AS SELECT * FROM shipments WHERE shipment_id = 'h' || random_int(0, 59);
CREATE PATTERN mixed_shipment_2 RATE 2/s AS SELECT * FROM shipment_items WHERE shipment_id = 'h' || random_int(0, 59);
