.read songs.txt

SELECT * FROM songs WHERE album = 'a' AND track = 2;
SELECT * FROM songs WHERE track = 9 AND 'a' = album;

-- A query reads only its range, so no status line here counts more items read than rows.
SELECT track FROM songs WHERE album = 'a' AND track < 2;
SELECT track FROM songs WHERE album = 'a' AND 3 <= track;
SELECT track FROM songs WHERE album = 'a' AND track BETWEEN 2 AND 3;
SELECT track FROM songs WHERE album = 'a' AND track > 1 AND track < 4 AND track <= 2;
SELECT track FROM songs WHERE album = 'a' AND track > 3 AND track < 2;

-- Several lookups, and no row twice.
SELECT album, track FROM songs WHERE album IN ('b', 'a', 'b') AND track IN [1, 4];
SELECT album, track FROM songs WHERE album = 'b' OR album = 'c' OR album = 'b';
SELECT album, track FROM songs WHERE album = 'a' AND track >= 3 OR album = 'a' AND track = 4 OR album = 'b' AND track = 1;

-- The rest of a condition filters what was read.
SELECT track FROM songs WHERE album = 'a' AND plays > 20;
SELECT COUNT(*) FROM songs WHERE album = 'a' AND track <> 2;
SELECT COUNT(*) AS songs FROM songs;

SELECT * FROM songs WHERE album = 1;                              -- key_type
SELECT * FROM songs WHERE album = 'a' AND track > '1';            -- key_type
SELECT * FROM songs WHERE album = 'a' AND type = NULL;            -- key_type
SELECT * FROM songs WHERE begins_with(track, '1') ALLOW SCAN;     -- key_type
SELECT * FROM songs WHERE album = '';                             -- key_size
SELECT * FROM songs WHERE album = 'a' AND track BETWEEN 3 AND 2;  -- invalid_expression
