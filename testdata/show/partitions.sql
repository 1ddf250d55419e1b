CREATE TABLE events (
  device STRING PARTITION KEY, at NUMBER SORT KEY, kind STRING,
  LOCAL INDEX by_kind (kind) PROJECTION KEYS_ONLY,
  GLOBAL INDEX by_both ((kind, device)));
INSERT INTO events VALUES ('hot', 1, 'x'), ('hot', 2, 'x'), ('hot', 3, 'x'), ('hot', 4, 'y'), ('mid', 1, 'x'), ('mid', 2, 'x'), ('low', 1, 'y');
SELECT COUNT(*) FROM events WHERE device = 'mid' CONSISTENT;

SHOW PARTITIONS ON events;
SHOW PARTITIONS ON events USING INDEX by_both LIMIT 2;
.mode jsonl
SHOW PARTITIONS ON events USING INDEX by_kind LIMIT 1;
SHOW PARTITIONS ON events USING INDEX by_knid;  -- index_not_found
