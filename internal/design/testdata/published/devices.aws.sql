-- The items and patterns of devices.sql, under the keys that AWS publishes. SK joins the state and the date.
CREATE TABLE aws (device_id STRING PARTITION KEY, SK STRING SORT KEY,
  GLOBAL INDEX operators (operator STRING, date STRING) KEYS TOGETHER,
  GLOBAL INDEX escalations (escalated_to STRING, SK)) WITH (ttl = 'expires');
INSERT INTO aws SELECT device_id, state || '#' || date AS SK, date, operator, escalated_to, expires FROM logs;
ASSUME aws HAS 40000000 ITEMS AND 400000 DISTINCT device_id
  AND 200000 DISTINCT operator AND 200000 DISTINCT escalated_to;

CREATE PATTERN log RATE 15/s AS INSERT INTO aws VALUES {device_id: 'd' || random_int(0, 399999), date: from_epoch(now()),
  SK: pick('NORMAL', 'NORMAL', 'NORMAL', 'WARNING1', 'WARNING2') || '#' || from_epoch(now()),
  operator: 'o' || random_int(1, 200000), expires: now() + 30 * 86400};
CREATE PATTERN escalate RATE 18/min AS INSERT INTO aws VALUES {device_id: 'd' || random_int(0, 399999),
  date: from_epoch(now()), SK: pick('WARNING1', 'WARNING2') || '#' || from_epoch(now()),
  operator: 'o' || random_int(1, 200000), escalated_to: 's' || random_int(1, 200000), expires: now() + 30 * 86400};

CREATE PATTERN in_state RATE 10/s AS SELECT * FROM aws
  WHERE device_id = 'd' || random_int(0, 3) AND begins_with(SK, pick('WARNING1#', 'WARNING2#')) ORDER BY SK DESC;
CREATE PATTERN warnings RATE 10/s AS SELECT * FROM aws
  WHERE device_id = 'd' || random_int(0, 3) AND begins_with(SK, 'WARNING');
CREATE PATTERN operator_days RATE 5/s AS SELECT * FROM aws WHERE operator = 'o' || random_int(1, 2)
  AND date BETWEEN from_epoch(now() - 3 * 86400) AND from_epoch(now()) ORDER BY date;
CREATE PATTERN escalated RATE 1/s AS SELECT * FROM aws WHERE escalated_to = 's' || random_int(0, 1);
CREATE PATTERN escalated_in_state RATE 1/s AS
  SELECT * FROM aws WHERE escalated_to = 's' || random_int(0, 1) AND begins_with(SK, 'WARNING1#');
CREATE PATTERN escalated_on_day RATE 1/s AS SELECT * FROM aws
  WHERE escalated_to = 's' || random_int(0, 1)
  AND begins_with(SK, 'WARNING1#' || substr(from_epoch(now() - 300001), 1, 10));
