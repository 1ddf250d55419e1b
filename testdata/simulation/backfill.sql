SET backfill_time = '10m';

-- An index made with its table is active at once; one added later is not.
CREATE TABLE songs (id NUMBER PARTITION KEY, type STRING, singer STRING, GLOBAL INDEX by_type (type));
INSERT INTO songs VALUES (1, 'pop', 'Lan');
CREATE GLOBAL INDEX by_singer ON songs (singer);
SHOW INDEXES;

SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Lan';  -- index_not_active
SELECT * FROM songs WHERE singer = 'Lan';                        -- scan_required
EXPLAIN SELECT * FROM songs WHERE singer = 'Lan' AND type = 'pop';

-- Writes made meanwhile reach it, and must fit its key.
INSERT INTO songs VALUES (2, 'pop', 'Lan');
INSERT INTO songs VALUES (3, 'pop', 7);  -- key_type
WAIT 9m59s;
SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Lan';  -- index_not_active
WAIT 1s;
SELECT * FROM songs WHERE singer = 'Lan';

CREATE GLOBAL INDEX by_both ON songs (singer, type);
WAIT FOR INDEXES;
SELECT COUNT(*) FROM songs USING INDEX by_both;
