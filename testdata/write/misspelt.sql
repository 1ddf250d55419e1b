-- A test of an attribute that no item has is true of them all when it is negated.
CREATE TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY);
INSERT INTO songs VALUES {album: 'a', title: 'Rain', Singer: 'Lan', tag1: 'x'}, {album: 'a', title: 'Dawn', Singer: 'Huy', tag1: 'y'};

-- Each of these is warned of.
UPDATE songs SET n = 1 WHERE album = 'a' AND singer <> 'Lan';
UPDATE songs SET n = 2 WHERE Signer NOT IN ('Lan') ALLOW SCAN;

-- These are not: an item has it, no name is like it, or the statement asks whether it is there.
UPDATE songs SET n = 3 WHERE album = 'a' AND Singer <> 'Lan';
UPDATE songs SET n = 4 WHERE album = 'a' AND mood <> 'sad';
UPDATE songs SET tag2 = 'z' WHERE album = 'a' AND tag2 IS MISSING;

-- ADVISE proposes no index on a name in the wrong case.
SELECT title FROM songs WHERE singer = 'Lan' ALLOW SCAN;
ADVISE;

DELETE FROM songs WHERE album = 'a' AND singer <> 'Lan';
