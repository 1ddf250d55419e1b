-- On the embedded store, a statement changes everything or nothing.
CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY, singer STRING, plays NUMBER, GLOBAL INDEX by_singer (singer));
INSERT INTO songs VALUES ('a', 1, 'Lan', 1), ('a', 2, 'Lan', 'many');

-- Each of these fails at its last item.
INSERT INTO songs VALUES ('b', 1, 'Huy', 0), ('a', 1, 'Huy', 0);        -- duplicate_key
INSERT INTO songs VALUES ('b', 1, 'Huy', 0), ('b', 1, 'Huy', 0);        -- duplicate_key
REPLACE INTO songs VALUES ('a', 1, 'Huy', 0), ('b', 1, 7, 0);           -- key_type
UPDATE songs SET singer = 'Huy', plays = plays + 1 WHERE album = 'a';   -- invalid_expression

SELECT * FROM songs;
SELECT * FROM songs USING INDEX by_singer;
CHECK TABLE songs;
