-- A tour of the two kinds of index. Run it with: keyql tour
-- Add -i to stay at the prompt afterwards, with these songs to play with.

-- An album is a partition, and its songs are sorted by name. The local index
-- gives each album a second order, by type. It can only be declared here.
CREATE TABLE songs (
  album_id  STRING PARTITION KEY,
  song_name STRING SORT KEY,
  type      STRING,
  singer    STRING,
  year      NUMBER,
  LOCAL INDEX by_type (type)
);

-- Every write pays for the table and for each index that it reaches.
INSERT INTO songs VALUES
  ('harbour', 'Biển gọi',     'folk',   'Mai', 2019),
  ('harbour', 'Low Tide',     'ballad', 'Lan', 2019),
  ('harbour', 'Night Ferry',  'ballad', 'Mai', 2020),
  ('uplands', 'Gió mùa',      'folk',   'Lan', 2022),
  ('uplands', 'Pine Road',    'rock',   'Huy', 2023);

-- An item needs only the table's key. With no type, this one is not in by_type.
INSERT INTO songs VALUES {album_id: 'uplands', song_name: 'Interlude', seconds: 48};

-- The whole key names one item.
SELECT * FROM songs WHERE album_id = 'harbour' AND song_name = 'Low Tide';

-- A local index works within one partition, and can be read CONSISTENT.
-- The planner picks it; the status line says so.
SELECT song_name, singer FROM songs WHERE album_id = 'harbour' AND type = 'ballad' CONSISTENT;

-- No key leads to a singer, so this reads all six songs. Without ALLOW SCAN it is refused.
SELECT album_id, song_name FROM songs WHERE singer = 'Lan' ALLOW SCAN;

-- A global index has a partition key of its own, and can be added at any time.
CREATE GLOBAL INDEX by_singer ON songs (singer, song_name);

-- Now the same question reads two, across albums. Such a read is always eventual.
SELECT album_id, song_name, year FROM songs WHERE singer = 'Lan';

-- EXPLAIN says which path won, and why the others lost.
EXPLAIN SELECT * FROM songs WHERE singer = 'Mai' AND begins_with(song_name, 'N') AND type = 'ballad';

-- A new index key moves the entry: one write takes it out, another puts it in.
UPDATE songs SET singer = 'Huy' WHERE album_id = 'harbour' AND song_name = 'Night Ferry';

-- by_singer can be dropped whenever you like. by_type stays as long as the table.
SHOW INDEXES ON songs;
