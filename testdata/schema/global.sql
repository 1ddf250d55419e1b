CREATE TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY, singer STRING, plays NUMBER);
INSERT INTO songs VALUES
  {album: 'a', title: 'Dawn', singer: 'Lan', plays: 3, year: 2020, note: 'live'},
  {album: 'a', title: 'Rain', singer: 'Huy', plays: 5},
  {album: 'b', title: 'Wind', singer: 'Lan', year: 2021};

-- Each way to add one, and each projection.
CREATE GLOBAL INDEX by_singer ON songs (singer);
CREATE INDEX by_year ON songs (year NUMBER) PROJECTION KEYS_ONLY;
ALTER TABLE songs ADD GLOBAL INDEX by_title (title, album) PROJECTION INCLUDE (plays);
WAIT FOR INDEXES;
SELECT * FROM songs USING INDEX by_singer ORDER BY title;
SELECT * FROM songs USING INDEX by_year ORDER BY title;
SELECT * FROM songs.by_title ORDER BY title;

CREATE GLOBAL INDEX by_singer ON songs (plays);  -- index_exists
CREATE GLOBAL INDEX IF NOT EXISTS by_singer ON songs (plays);  -- index_exists
CREATE GLOBAL INDEX IF NOT EXISTS by_singer ON songs (singer);
CREATE GLOBAL INDEX bad ON songs (genre);                                   -- invalid_schema
CREATE GLOBAL INDEX bad ON songs (year STRING);                             -- invalid_schema
CREATE GLOBAL INDEX bad ON songs (tags LIST);                               -- invalid_schema
CREATE GLOBAL INDEX bad ON songs (plays) PROJECTION INCLUDE (a, a);         -- invalid_schema
CREATE GLOBAL INDEX bad ON songs (plays) THROUGHPUT (READ 1, WRITE 1);      -- invalid_schema
CREATE GLOBAL INDEX bad ON tunes (plays);                                   -- table_not_found

-- An index holds its key to a type for as long as it exists.
INSERT INTO songs VALUES {album: 'c', title: 'Moon', year: 'unknown'};  -- key_type
DROP INDEX by_year;
INSERT INTO songs VALUES {album: 'c', title: 'Moon', year: 'unknown'};

-- Without ON, the name must lead to one table.
CREATE TABLE albums (id STRING PARTITION KEY, GLOBAL INDEX by_singer (singer STRING));
DROP INDEX by_singer;  -- invalid_schema
DROP GLOBAL INDEX by_singer ON songs;
ALTER TABLE songs DROP INDEX by_title;
DROP INDEX by_title ON songs;  -- index_not_found
DROP INDEX by_title;           -- index_not_found
DROP INDEX IF EXISTS by_title ON songs;
SHOW INDEXES;
