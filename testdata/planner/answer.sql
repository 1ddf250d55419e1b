-- The planner passes over any index that could change the answer.
CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, singer STRING, year NUMBER, plays NUMBER,
  LOCAL INDEX by_type (type) PROJECTION KEYS_ONLY,
  GLOBAL INDEX by_singer (singer, year) PROJECTION KEYS_ONLY);
INSERT INTO songs VALUES ('a', 1, 'pop', 'Lan', 2020, 5);
INSERT INTO songs VALUES {album: 'a', track: 2, singer: 'Lan'};

-- Track 2 is in neither index, but matches these.
SELECT track FROM songs WHERE album = 'a' AND type <> 'folk';
SELECT track FROM songs WHERE album = 'a' ORDER BY type;
SELECT track FROM songs WHERE singer = 'Lan';  -- scan_required
SELECT track FROM songs WHERE singer = 'Lan' ORDER BY track ALLOW SCAN;
SELECT track FROM songs WHERE singer = 'Lan' AND NOT year < 2000;  -- scan_required

-- These imply that year is there.
SELECT track FROM songs WHERE singer = 'Lan' AND year > 2000;
SELECT track FROM songs WHERE singer = 'Lan' AND year IS NOT MISSING;

-- A global index must project all that is needed, and cannot be CONSISTENT.
SELECT plays FROM songs WHERE singer = 'Lan' AND year = 2020;             -- scan_required
SELECT * FROM songs WHERE singer = 'Lan' AND year = 2020;                 -- scan_required
SELECT track FROM songs WHERE singer = 'Lan' AND year = 2020 CONSISTENT;  -- scan_required

-- A local index fetches what it lacks.
SELECT * FROM songs WHERE album = 'a' AND type = 'pop' CONSISTENT;

-- With no index near, the hint gives the one that would serve.
SELECT * FROM songs WHERE genre = 'jazz' AND plays > 3;  -- scan_required
SELECT * FROM songs WHERE sinegr = 'Lan';                -- scan_required
SELECT * FROM songs WHERE plays > 3;                     -- scan_required
SELECT * FROM songs WHERE album = 'a' OR plays = 3;      -- scan_required
