.read songs.txt

-- The rows are those in the index, and * is what it projects. Coda has no type.
SELECT * FROM songs USING INDEX by_type WHERE album = 'a';
SELECT * FROM songs.by_singer WHERE singer = 'Lan';
SELECT COUNT(*) FROM songs USING INDEX by_singer;

-- A local index fetches what it lacks, to show it or to test it.
SELECT title FROM songs USING INDEX by_type WHERE album = 'a' AND type > 'folk';
SELECT * FROM songs USING INDEX by_type WHERE album = 'a' AND plays = 50;
SELECT * FROM songs USING INDEX by_type FETCH WHERE album = 'b';

-- A global one does so only when told to.
SELECT plays FROM songs USING INDEX by_singer WHERE singer = 'Lan';                -- not_projected
SELECT title FROM songs USING INDEX by_singer WHERE singer = 'Lan' AND plays > 1;  -- not_projected
SELECT title, plays FROM songs USING INDEX by_singer FETCH WHERE singer = 'Lan' AND plays > 30;

-- CONSISTENT has three places.
SELECT CONSISTENT type FROM songs USING INDEX by_type WHERE album = 'b' LIMIT 1;
SELECT type FROM songs USING INDEX by_type CONSISTENT WHERE album = 'b' LIMIT 1;
SELECT type FROM songs USING PRIMARY WHERE album = 'b' LIMIT 1 CONSISTENT;
SELECT * FROM songs USING INDEX by_singer CONSISTENT WHERE singer = 'Lan';  -- gsi_consistent_read

-- A local index works within one partition.
SELECT * FROM songs USING INDEX by_type;                     -- lsi_cross_partition
SELECT * FROM songs USING INDEX by_type WHERE type = 'pop';  -- lsi_cross_partition
SELECT * FROM songs USING INDEX by_type WHERE type = 'pop' ORDER BY album ALLOW SCAN;

SELECT * FROM songs USING INDEX by_singer WHERE title = 'Rain';  -- scan_required
SELECT * FROM songs USING PRIMARY WHERE singer = 'Lan';          -- scan_required
SELECT * FROM songs USING INDEX by_tpye WHERE album = 'a';       -- index_not_found
SELECT * FROM by_singer WHERE singer = 'Lan';                    -- table_not_found
