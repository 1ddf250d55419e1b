-- The long and the short form.
CREATE TABLE songs (
  album STRING, title STRING, type STRING, PRIMARY KEY (album, title),
  LOCAL INDEX by_type (album, type),
  LOCAL INDEX by_year (year NUMBER) PROJECTION KEYS_ONLY);
SHOW CREATE TABLE songs;

CREATE LOCAL INDEX by_plays ON songs (plays NUMBER);                 -- lsi_after_create
CREATE LOCAL INDEX by_plays ON songs (plays);                        -- lsi_after_create
ALTER TABLE songs ADD LOCAL INDEX by_plays (album, plays NUMBER);    -- lsi_after_create
DROP LOCAL INDEX by_type ON songs;                                   -- lsi_drop
ALTER TABLE songs DROP INDEX by_year;                                -- lsi_drop
ALTER INDEX by_type ON songs SET THROUGHPUT (READ 1, WRITE 1);       -- lsi_throughput

CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY, LOCAL INDEX idx (c S, d S));  -- lsi_partition_key
CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY, LOCAL INDEX idx (a));         -- lsi_sort_key
CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY, LOCAL INDEX idx (b));         -- lsi_sort_key
CREATE TABLE bad (a S PARTITION KEY, LOCAL INDEX idx (c S));                     -- lsi_table_key
CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY, LOCAL INDEX idx (c S) THROUGHPUT (READ 2, WRITE 3));  -- lsi_throughput
CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY, LOCAL INDEX idx (c S), GLOBAL INDEX idx (c));         -- index_exists
CREATE TABLE bad (a S PARTITION KEY, b S SORT KEY,
  LOCAL INDEX ix1 (c N), LOCAL INDEX ix2 (d N), LOCAL INDEX ix3 (e N),
  LOCAL INDEX ix4 (f N), LOCAL INDEX ix5 (g N), LOCAL INDEX ix6 (h N));  -- lsi_quota

-- None of that changed anything.
SHOW INDEXES;
