-- A write whose condition is almost surely a slip is refused, and changes nothing.
CREATE TABLE notes (id NUMBER PARTITION KEY, state STRING);
INSERT INTO notes VALUES {id: 1, state: 'keep'}, {id: 2, state: 'old', line1: 'a'}, {id: 3}, {id: 4, pinned: TRUE, "was-state": 'old'}, {id: 5, state: 7};

-- A string without its single quotes, wherever it stands.
DELETE FROM notes WHERE state <> "keep" ALLOW SCAN;
DELETE FROM notes WHERE "keep it" <> state ALLOW SCAN;
DELETE FROM notes WHERE id = 1 AND state NOT IN ('new', keep);
UPDATE notes SET state = 'gone' WHERE NOT lower(state) = lower("KEEP") ALLOW SCAN;

-- A near miss of a declared name, or of one that only a few items have.
DELETE FROM notes WHERE stat <> 'keep' ALLOW SCAN;
DELETE FROM notes WHERE id = 1 AND State <> 'keep';
DELETE FROM notes WHERE pined <> TRUE ALLOW SCAN;
DELETE FROM notes WHERE id = 4 AND pinend IS MISSING;
DELETE FROM notes WHERE pined IS NOT NULL ALLOW SCAN;
UPSERT notes SET state = 'gone' WHERE id = 4 AND Pinned <> TRUE;

-- A name that looks like another kind of name.
DELETE FROM notes WHERE notes.state <> 'keep' ALLOW SCAN;
DELETE FROM notes WHERE "author.name" <> 'Lan' ALLOW SCAN;

-- Another type, two constants, and NULL.
DELETE FROM notes WHERE state <> 1 ALLOW SCAN;
DELETE FROM notes WHERE 'state' <> 'keep' ALLOW SCAN;
DELETE FROM notes WHERE id = 1 AND 1 = 1;
DELETE FROM notes WHERE state <> NULL ALLOW SCAN;
DELETE FROM notes WHERE NOT NULL = state ALLOW SCAN;

-- In a transaction, a slip cancels the other writes too.
BEGIN;
DELETE FROM notes WHERE id = 2;
DELETE FROM notes WHERE id = 1 AND stat <> 'keep';
COMMIT;
SELECT * FROM notes ORDER BY id;

-- These are meant: an attribute that some item has, that resembles no other, that is numbered, or that is being set.
UPDATE notes SET n = 1 WHERE id = 1 AND pinned <> TRUE;
UPDATE notes SET n = 2 WHERE state <> "was-state" AND archived <> TRUE ALLOW SCAN;
UPDATE notes SET n = 3 WHERE line2 IS MISSING ALLOW SCAN;
UPDATE notes SET states = [] WHERE states IS MISSING ALLOW SCAN;

-- So are the forms that the hints give.
UPDATE notes SET n = 4 WHERE (stat IS MISSING OR stat IS NULL) ALLOW SCAN;
DELETE FROM notes WHERE state = 7 AND attribute_type(state, 'N') ALLOW SCAN;

-- IS NOT NULL is true only of a value that is there.
UPDATE notes SET state = NULL WHERE id = 2;
SELECT id FROM notes WHERE NOT state IS NULL ORDER BY id ALLOW SCAN;
DELETE FROM notes WHERE state IS NOT NULL ALLOW SCAN;
SELECT id FROM notes ORDER BY id;
