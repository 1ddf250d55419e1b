-- The ways of other dialects each get a pointer to ours.
CREATE TABLE songs (id UUID PRIMARY KEY);                     -- syntax
CREATE TABLE songs (id INT PRIMARY KEY, at TIMESTAMP);        -- syntax
CREATE TABLE songs (id INT, PARTITION KEY (id));              -- syntax
CREATE TABLE songs (id INT PRIMARY KEY, GLOBAL INDEX (a S));  -- syntax
CREATE INDEX by_a ON songs (a DESC);                          -- syntax
CREATE INDEX by_a ON songs (a) INCLUDE (b);                   -- syntax
ALTER TABLE songs ADD year NUMBER;                            -- syntax
ALTER TABLE songs RENAME TO tunes;                            -- syntax
ALTER INDEX by_a ON songs SET ON DEMAND;                      -- syntax
SELECT * FROM songs s;                                        -- syntax
SELECT * FROM songs WHERE a == 1;                             -- syntax
SELECT * FROM songs WHERE a = :a;                             -- syntax
SELECT * FROM songs WHERE a = 1 ALLOW FILTERING;              -- syntax
SELECT * FROM songs WHERE a = 1 USING INDEX by_a;             -- syntax
SELECT * FROM songs ALLOW SCAN LIMIT 1;                       -- syntax
UPSERT INTO songs VALUES (1);                                 -- syntax
INSERT OR REPLACE INTO songs VALUES (1);                      -- syntax
INSERT INTO songs VALUES (1) RETURNING *;                     -- syntax
DELETE FROM songs LIMIT 1;                                    -- syntax
SHOW COLUMNS FROM songs;                                      -- syntax
SLEEP 1;                                                      -- syntax
SELECT * FROM songs WHERE title BEGINS WITH 'R';              -- syntax
SELECT * FROM songs WHERE tags CONTAINS 'pop';                -- syntax
CREATE TABLE tunes AS SELECT * FROM songs;                    -- syntax
MERGE INTO songs USING tunes;                                 -- syntax
SELECT a::text FROM songs;                                    -- syntax
SELECT * FROM songs ORDER BY a NULLS LAST;                    -- syntax
SELECT * FROM songs LIMIT 5 AFTER {id: 1};                    -- syntax
