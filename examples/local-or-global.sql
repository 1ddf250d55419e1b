-- Should the songs of an album by type come from a local index, or from a global one with the same key?
-- Build the table both ways, give both the same traffic, and compare.
SET seed = 1;

CREATE TABLE songs_local (album_id STRING PARTITION KEY, song_name STRING SORT KEY, type STRING,
  LOCAL INDEX by_type (type));
CREATE TABLE songs_global (album_id STRING PARTITION KEY, song_name STRING SORT KEY, type STRING,
  GLOBAL INDEX by_type (album_id, type));

-- Listeners add songs to shared albums, and a few albums get most of them.
INSERT INTO songs_local SELECT 'album ' || zipf(100) AS album_id, uuid() AS song_name,
  pick('folk', 'rock', 'ballad') AS type, repeat('la ', 100) AS lyrics FROM generate_series(1, 2000) AS n;
INSERT INTO songs_global SELECT * FROM songs_local;

-- The local index is read CONSISTENT, as that is what it is for.
SET samples = 5000;
CREATE PATTERN browse_local RATE 500/s AS
  SELECT * FROM songs_local WHERE album_id = 'album ' || zipf(100) AND type = pick('folk', 'rock') LIMIT 10 CONSISTENT;
CREATE PATTERN browse_global RATE 500/s AS
  SELECT * FROM songs_global WHERE album_id = 'album ' || zipf(100) AND type = pick('folk', 'rock') LIMIT 10;
CREATE PATTERN add_local RATE 100/s AS
  INSERT INTO songs_local VALUES {album_id: 'album ' || zipf(100), song_name: uuid(), type: 'folk', lyrics: repeat('la ', 100)};
CREATE PATTERN add_global RATE 100/s AS
  INSERT INTO songs_global VALUES {album_id: 'album ' || zipf(100), song_name: uuid(), type: 'folk', lyrics: repeat('la ', 100)};
SHOW WORKLOAD;

-- The writes cost the same, and the consistent reads twice as much. A local index spends from its album's key,
-- so that key has half the headroom. And only a local index brings the 10 GB limit: the busiest album meets it in a week.
SELECT table, SUM(on_demand_month) AS on_demand_month, MIN(headroom) AS headroom, MIN(days_to_limit) AS days_to_limit
  FROM (SHOW WORKLOAD BY INDEX) GROUP BY table;

-- So this traffic needs the global index, unless a listener must see a new song at once. Keep that as a check.
DROP PATTERN browse_local;
DROP PATTERN add_local;
ASSERT headroom > 2 AND days_to_limit IS MISSING FROM (SHOW WORKLOAD BY INDEX);
