-- A log of devices' states. An entry lives for 30 days, and one in fifty is escalated to a supervisor.
SET seed = 1;
CREATE TABLE logs (device_id STRING PARTITION KEY, date STRING SORT KEY) WITH (ttl = 'expires');
INSERT INTO logs SELECT 'd' || n % 4 AS device_id, from_epoch(now() - n * 6400) AS date,
  pick('NORMAL', 'NORMAL', 'NORMAL', 'WARNING1', 'WARNING2') AS state, 'o' || random_int(1, 2) AS operator,
  now() - n * 6400 + 30 * 86400 AS expires FROM generate_series(1, 392) AS n;
INSERT INTO logs SELECT 'd' || n % 4 AS device_id, from_epoch(now() - n * 300001) AS date,
  pick('WARNING1', 'WARNING2') AS state, 'o' || random_int(1, 2) AS operator, 's' || n % 2 AS escalated_to,
  now() - n * 300001 + 30 * 86400 AS expires FROM generate_series(1, 8) AS n;
ASSUME logs HAS 40000000 ITEMS AND 400000 DISTINCT device_id AND 3 DISTINCT state
  AND 200000 DISTINCT operator AND 200000 DISTINCT escalated_to;

CREATE PATTERN log RATE 15/s AS INSERT INTO logs VALUES {device_id: 'd' || random_int(0, 399999), date: from_epoch(now()),
  state: pick('NORMAL', 'NORMAL', 'NORMAL', 'WARNING1', 'WARNING2'), operator: 'o' || random_int(1, 200000),
  expires: now() + 30 * 86400};
CREATE PATTERN escalate RATE 18/min AS INSERT INTO logs VALUES {device_id: 'd' || random_int(0, 399999),
  date: from_epoch(now()), state: pick('WARNING1', 'WARNING2'), operator: 'o' || random_int(1, 200000),
  escalated_to: 's' || random_int(1, 200000), expires: now() + 30 * 86400};

CREATE PATTERN in_state RATE 10/s AS SELECT * FROM logs
  WHERE device_id = 'd' || random_int(0, 3) AND state = pick('WARNING1', 'WARNING2') ORDER BY date DESC;
CREATE PATTERN warnings RATE 10/s AS SELECT * FROM logs
  WHERE device_id = 'd' || random_int(0, 3) AND begins_with(state, 'WARNING');
CREATE PATTERN operator_days RATE 5/s AS SELECT * FROM logs WHERE operator = 'o' || random_int(1, 2)
  AND date BETWEEN from_epoch(now() - 3 * 86400) AND from_epoch(now()) ORDER BY date;
CREATE PATTERN escalated RATE 1/s AS SELECT * FROM logs WHERE escalated_to = 's' || random_int(0, 1);
CREATE PATTERN escalated_in_state RATE 1/s AS SELECT * FROM logs
  WHERE escalated_to = 's' || random_int(0, 1) AND state = 'WARNING1';
CREATE PATTERN escalated_on_day RATE 1/s AS SELECT * FROM logs
  WHERE escalated_to = 's' || random_int(0, 1) AND state = 'WARNING1'
  AND begins_with(date, substr(from_epoch(now() - 300001), 1, 10));
