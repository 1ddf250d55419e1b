-- A global index that names no throughput gets as much as the table, for itself.
CREATE TABLE orders (
  id STRING PARTITION KEY,
  GLOBAL INDEX by_state (state STRING),
  GLOBAL INDEX by_buyer (buyer STRING) THROUGHPUT (READ 7, WRITE 8)
) THROUGHPUT (READ 5, WRITE 6);
ALTER TABLE orders SET THROUGHPUT (READ 10, WRITE 20);
ALTER INDEX by_buyer ON orders SET THROUGHPUT (READ 1, WRITE 2);
SHOW CREATE TABLE orders;

-- Indexes follow the table's billing mode.
ALTER TABLE orders SET ON DEMAND;
SHOW CREATE TABLE orders;
ALTER INDEX by_buyer ON orders SET THROUGHPUT (READ 1, WRITE 2);  -- invalid_schema
ALTER TABLE orders SET THROUGHPUT (READ 3, WRITE 4);
SHOW CREATE TABLE orders;
ALTER INDEX by_byer ON orders SET THROUGHPUT (READ 1, WRITE 2);  -- index_not_found
