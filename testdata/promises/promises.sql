CREATE TABLE app (PK STRING NOT NULL PARTITION KEY, SK STRING SORT KEY NOT NULL, kind STRING NOT NULL,
  GLOBAL INDEX GSI1 (GSI1PK STRING, GSI1SK STRING) KEYS TOGETHER,
  GLOBAL INDEX by_owner (owner STRING, kind),
  GLOBAL INDEX GSI2 (GSI2PK STRING, GSI2SK NUMBER));
INSERT INTO app VALUE {PK: 'a', SK: '1', kind: 'ticket', GSI1PK: 'x', GSI1SK: 's', owner: 'lan', GSI2PK: 'y'};
INSERT INTO app VALUE {PK: 'a', SK: '2', kind: 'note'};

-- The planner relies on either promise, and offers one where it would help.
SELECT SK FROM app WHERE GSI1PK = 'x';
SELECT SK FROM app WHERE owner = 'lan';
SELECT SK FROM app WHERE GSI2PK = 'y';
ALTER INDEX GSI2 ON app SET KEYS TOGETHER;
UPDATE app SET GSI2SK = 1 WHERE PK = 'a' AND SK = '1';
ALTER INDEX GSI2 ON app SET KEYS TOGETHER;
SELECT SK FROM app WHERE GSI2PK = 'y';
ALTER INDEX GSI2 DROP KEYS TOGETHER;
SELECT SK FROM app WHERE GSI2PK = 'y';

-- No kind of write may break one.
INSERT INTO app VALUE {PK: 'b', SK: '1'};
REPLACE INTO app VALUE {PK: 'a', SK: '1', kind: NULL};
INSERT INTO app VALUE {PK: 'b', SK: '1', kind: 'note', GSI1PK: 'x'};
INSERT INTO app SELECT 'c' AS PK, SK FROM app WHERE PK = 'a';
IMPORT INTO app FROM 'kindless.jsonl';
UPDATE app REMOVE GSI1SK WHERE PK = 'a' AND SK = '1';
UPDATE app SET GSI1PK = PK || SK WHERE PK = 'a';
UPSERT app SET owner = 'huy' WHERE PK = 'b' AND SK = '1';
BEGIN;
INSERT INTO app VALUE {PK: 'b', SK: '1', kind: 'note'};
UPDATE app REMOVE kind WHERE PK = 'a' AND SK = '2';
COMMIT;
SELECT PK, SK, kind, GSI1PK, GSI1SK FROM app;

-- Nor may the items contradict a new one.
ALTER TABLE app ALTER owner SET NOT NULL;
CREATE INDEX by_kind ON app (kind, owner) KEYS TOGETHER;
UPDATE app SET owner = 'huy' WHERE PK = 'a' AND SK = '2';
ALTER TABLE app ALTER COLUMN owner SET NOT NULL;
CREATE INDEX by_kind ON app (kind, owner) KEYS TOGETHER;
ALTER TABLE app ALTER SK SET NOT NULL;
ALTER TABLE app ALTER SK DROP NOT NULL;
ALTER INDEX nowhere ON app SET KEYS TOGETHER;

-- They are part of the definition.
CHECK TABLE app;
CREATE TABLE twin LIKE app;
SHOW CREATE TABLE twin;
ALTER TABLE twin ALTER kind DROP NOT NULL;
DROP INDEX by_kind ON twin;
DESCRIBE twin;

-- No word is reserved.
CREATE TABLE words (keys STRING PARTITION KEY, together STRING NOT NULL, column STRING);
ALTER TABLE words ALTER column SET NOT NULL;
SHOW CREATE TABLE words AS JSON;
