CREATE TABLE songs (id NUMBER PARTITION KEY, singer STRING, GLOBAL INDEX by_singer (singer));
INSERT INTO songs VALUES (1, 'Lan'), (2, 'Lan');
SET gsi_lag = '3s';

-- Three writes, a second apart.
INSERT INTO songs VALUES (3, 'Lan');
WAIT 1s;
DELETE FROM songs WHERE id = 1;
WAIT 1s;
UPDATE songs SET singer = 'Huy' WHERE id = 2;

-- The table has them all. The index lacks 3, still has 1, and has 2 under its old key.
SELECT * FROM songs ORDER BY id;
WAIT 999ms;
SELECT * FROM songs WHERE singer = 'Lan';

-- They arrive in order.
WAIT 1ms;
SELECT * FROM songs WHERE singer = 'Lan';
WAIT 1s;
SELECT * FROM songs WHERE singer = 'Lan';

-- A write sees the present, even through a stale index: 2 is no longer Lan's.
UPDATE songs SET plays = 1 WHERE singer = 'Lan' RETURNING NEW;

-- The stored index was right all along.
CHECK TABLE songs;
WAIT FOR INDEXES;
SELECT * FROM songs USING INDEX by_singer ORDER BY id;
