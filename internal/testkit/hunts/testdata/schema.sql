CREATE TABLE orders (
  customer STRING PARTITION KEY, id NUMBER SORT KEY, status STRING,
  GLOBAL INDEX by_status (status)
);
CREATE TABLE accounts (id STRING PARTITION KEY);
CREATE TABLE products (id STRING PARTITION KEY);
CREATE TABLE sessions (id STRING PARTITION KEY) WITH (ttl = 'expires');
INSERT INTO products VALUES {id: 'rice', price: 3}, {id: 'salt', price: 1}, {id: 'tea', price: 2};
