CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY, type STRING, LOCAL INDEX by_type (type));

-- The declared attributes in order, a list of them, or whole items.
INSERT INTO songs VALUES ('a', 1, 'pop');
INSERT INTO songs (track, album, plays) VALUES (2, 'a', 5), (3, 'a', 6);
INSERT INTO songs VALUE {'album': 'a', 'track': 4, 'tags': <<'x'>>};

-- INSERT never overwrites; REPLACE does, whole.
INSERT INTO songs VALUES ('a', 2, 'folk');  -- duplicate_key
REPLACE INTO songs VALUES ('a', 2, 'folk'), ('a', 5, 'rock');
SELECT * FROM songs WHERE album = 'a';

INSERT INTO songs (album) VALUES ('b');                       -- key_missing
INSERT INTO songs VALUES ('b', '1', 'pop');                   -- key_type
INSERT INTO songs VALUES ('b', 1, 7);                         -- key_type
INSERT INTO songs VALUES ('b', 1, NULL);                      -- key_type
INSERT INTO songs VALUES ('', 1, 'pop');                      -- key_size
INSERT INTO songs VALUES ('b', 1, '');                        -- key_size
INSERT INTO songs VALUES ('b', 1);                            -- invalid_expression
INSERT INTO songs (album, album) VALUES ('b', 'c');           -- invalid_expression
INSERT INTO songs (album) VALUES {album: 'b', track: 1};      -- invalid_expression
INSERT INTO songs.by_type VALUES ('b', 1, 'pop');             -- index_write
REPLACE INTO by_type VALUES ('b', 1, 'pop');                  -- index_write
SELECT COUNT(*) FROM songs;
