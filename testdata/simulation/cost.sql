-- Round prices, so that the figures can be checked by eye.
SET price_region = 'nowhere';
SET price_date = 'today';
SET price_storage = 1000000;
SET price_read_units = 1000000;
SET price_write_units = 2000000;
SET price_rcu_hour = 0.01;
SET price_wcu_hour = 0.1;

-- On demand: 105 stored bytes in the table and in the index; 1 WCU in each, and 0.5 RCU in the index.
CREATE TABLE demand (p STRING PARTITION KEY, n NUMBER, GLOBAL INDEX by_n (n));
INSERT INTO demand VALUES ('a', 1);
SELECT p FROM demand WHERE n = 1;

-- Provisioned: 720 hours of each budget. The local index has none, and requests are paid for.
CREATE TABLE fixed (p STRING PARTITION KEY, s NUMBER SORT KEY,
  LOCAL INDEX by_l (l NUMBER), GLOBAL INDEX by_g (g NUMBER) THROUGHPUT (READ 1, WRITE 1)) THROUGHPUT (READ 10, WRITE 2);
INSERT INTO fixed VALUES ('a', 1);
SHOW COST;
RESET CAPACITY;
SHOW COST ON demand;
