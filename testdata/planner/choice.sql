-- Indexes are declared against the order of preference, which must play no part.
CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, singer STRING,
  GLOBAL INDEX singer_2 (singer),
  GLOBAL INDEX singer_1 (singer),
  GLOBAL INDEX also_type (album, type),
  LOCAL INDEX by_type (type));

-- A get by full key comes first.
EXPLAIN SELECT * FROM songs WHERE album = 'a' AND track = 1 AND type = 'pop';

-- Then the key that is bound furthest. On a tie a local index beats a global one,
EXPLAIN SELECT * FROM songs WHERE album = 'a' AND track > 1 AND type = 'pop';

-- the table beats both,
EXPLAIN SELECT * FROM songs WHERE album = 'a' AND track > 1 AND type > 'pop';

-- and among equals the name decides.
EXPLAIN SELECT * FROM songs WHERE singer = 'Lan';

EXPLAIN SELECT * FROM songs USING PRIMARY WHERE album = 'a' AND type = 'pop' CONSISTENT;
