-- Statements that run, but probably do not say what was meant.
CREATE TABLE kites (id STRING PARTITION KEY, state STRING, span NUMBER);
INSERT INTO kites VALUES {'id': 'k1', 'state': 'keep', 'span': 2, 'line': {'metres': 30}}, {'id': 'k2', 'state': 'torn'};

-- Two constants.
SELECT id FROM kites WHERE 'state' = 'keep' ALLOW SCAN;
SELECT id FROM kites WHERE 'state' IN ('keep', 'torn') ALLOW SCAN;
SELECT id FROM kites WHERE begins_with('state', 'k') ALLOW SCAN;
SELECT id FROM kites WHERE 'state' LIKE 'k%' ALLOW SCAN;
SELECT id FROM kites WHERE 'state' IS NULL ALLOW SCAN;

-- A quoted name that looks like a path.
SELECT "line.metres" FROM kites WHERE id = 'k1';
UPDATE kites SET "line.metres" = 40 WHERE id = 'k1';

-- Another type than the declared one.
SELECT id FROM kites WHERE span = '2' ALLOW SCAN;
SELECT id FROM kites WHERE span = '3' ALLOW SCAN;
SELECT id FROM kites WHERE span = 2 ALLOW SCAN;
DELETE FROM kites WHERE id = 'k1' AND state IN (1, 2);

-- Another case than the declared one.
SELECT id FROM kites WHERE State = 'keep' ALLOW SCAN;
UPDATE kites SET SPAN = 3 WHERE id = 'k2';
INSERT INTO kites (id, State) VALUES ('k3', 'keep');
INSERT INTO kites VALUE {'id': 'k4', 'State': 'keep'};
INSERT INTO kites SELECT 'k5' AS id, 'keep' AS State;

-- Double quotes around a string.
INSERT INTO kites (id, span) VALUES ("a", 1);  -- syntax
INSERT INTO kites VALUE {"id": "a"};           -- syntax

-- A write is refused.
DELETE FROM kites WHERE 'state' <> 'keep' ALLOW SCAN;
