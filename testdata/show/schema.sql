SHOW TABLES;
CREATE TABLE songs (
  album STRING PARTITION KEY, track NUMBER SORT KEY, tags STRING SET,
  LOCAL INDEX by_type (type STRING) PROJECTION KEYS_ONLY,
  GLOBAL INDEX charts ((singer STRING, type), plays NUMBER, track) PROJECTION INCLUDE (tags, "GSI1-PK")
) THROUGHPUT (READ 5, WRITE 5);
CREATE TABLE albums (id STRING PARTITION KEY, GLOBAL INDEX by_label (label STRING));
INSERT INTO songs VALUES {album: 'a', track: 1, type: 'pop', singer: 'Lan', plays: 3, note: 'live'}, {album: 'a', track: 2};

SHOW TABLES;
SHOW INDEXES;
SHOW INDEXES ON albums;
DESCRIBE songs;
SHOW CREATE TABLE songs;
SHOW CREATE TABLE albums AS JSON;
CHECK TABLE songs;

SHOW INDEXES ON song;     -- table_not_found
DESCRIBE song;            -- table_not_found
SHOW CREATE TABLE song;   -- table_not_found
HELP drop index;
