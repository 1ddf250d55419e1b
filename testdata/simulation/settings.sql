SHOW SETTINGS;

-- A value may be quoted or bare, and a name is in any case.
SET gsi_lag = 250ms;
SET READ_LAG TO '1m30s';
SET collection_limit = 1.5 KB;
SET throttle = off;
SET clock = manual;
WAIT '1h';
WAIT 2 seconds;

CREATE TABLE songs (id NUMBER PARTITION KEY);
SELECT * FROM songs WHERE plays = 1;  -- scan_required
SET allow_scan = TRUE;
SELECT * FROM songs WHERE plays = 1;
DELETE FROM songs;
SET allow_scan = FALSE;
SELECT * FROM songs WHERE plays = 1;  -- scan_required

SET gsi_quota = 1;
CREATE GLOBAL INDEX by_a ON songs (a STRING);
CREATE GLOBAL INDEX by_b ON songs (b STRING);  -- gsi_quota
CREATE TABLE albums (id NUMBER PARTITION KEY, GLOBAL INDEX by_a (a S), GLOBAL INDEX by_b (b S));  -- gsi_quota

SET gsi_lags = '1s';           -- invalid_setting
SET colour = TRUE;             -- invalid_setting
SET gsi_lag = 5;               -- invalid_setting
SET gsi_lag = '-1s';           -- invalid_setting
SET clock = 'fast';            -- invalid_setting
SET throttle = 'sometimes';    -- invalid_setting
SET collection_limit = 'big';  -- invalid_setting
SET gsi_quota = 1.5;           -- invalid_setting
SET price_storage = -1;        -- invalid_setting
WAIT 5;                        -- invalid_value

-- A unit is a whole word: mins is not ms.
SET clock = 'manual';
SET gsi_lag = '5 mins';
SET ttl_delay = 10 mins;
SET read_lag = '1 millisecond';
WAIT '1 Hour 2 minutes 3 secs';
WAIT '2 minx';                 -- invalid_value

-- The setting fault takes a list, in any order and case. Its table need not exist yet.
SET fault = 'Short_Page,unprocessed';
SET fault_table = 'made_later';
SET fault_operation = 'batchgetitem';
SET fault_operation = '';
SET fault = 'none, throttle';            -- invalid_setting
SET fault = 'conflict, lost_update';     -- invalid_setting
SET fault = ttl_unit;                    -- invalid_setting
SET fault_operation = 'CreateTable';     -- invalid_setting
SET fault_limit = -1;                    -- invalid_setting
SHOW HAZARDS;
