-- note is no key, so it is not among the attribute definitions.
CREATE TABLE order_lines (
  order_id STRING, line NUMBER, sku STRING, note STRING,
  PRIMARY KEY (order_id, line),
  LOCAL INDEX by_sku (sku) PROJECTION KEYS_ONLY,
  GLOBAL INDEX sales (sku, order_id) PROJECTION INCLUDE (note) THROUGHPUT (READ 2, WRITE 3)
) THROUGHPUT (READ 10, WRITE 5);
SHOW CREATE TABLE order_lines AS JSON;
SHOW CREATE TABLE order_lines AS CLOUDFORMATION;
SHOW CREATE TABLE order_lines AS TERRAFORM;
