-- A global index shows the past; a local one can be asked for the present.
SET clock = 'manual';  -- time moves only by WAIT, so every run is the same
SET gsi_lag = '2s';
SET read_lag = '1s';

CREATE TABLE orders (
  customer STRING PARTITION KEY, id NUMBER SORT KEY, status STRING,
  LOCAL INDEX mine_by_status (status),
  GLOBAL INDEX all_by_status (status));
INSERT INTO orders VALUES ('An', 1, 'open');
WAIT FOR INDEXES;

-- The order ships.
UPDATE orders SET status = 'shipped' WHERE customer = 'An' AND id = 1;

-- The global index still calls it open, and no kind of read can make it do better.
SELECT * FROM orders WHERE status = 'open';

-- So does the local index, until it is read CONSISTENT, at twice the price.
SELECT * FROM orders WHERE customer = 'An' AND status = 'open';
SELECT * FROM orders WHERE customer = 'An' AND status = 'shipped' CONSISTENT;

-- A write is not fooled: it sees the present, even through the stale index.
UPDATE orders SET status = 'cancelled' WHERE status = 'open';

-- Two seconds later the global index has caught up.
WAIT 2s;
SELECT * FROM orders WHERE status = 'shipped';
