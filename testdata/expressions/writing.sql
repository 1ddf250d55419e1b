CREATE TABLE app (id NUMBER PARTITION KEY, GLOBAL INDEX by_v (v NUMBER));
INSERT INTO app SELECT n AS id, n * 10 AS v FROM generate_series(1, 2) AS n;
INSERT INTO app (v, id) SELECT 30, 3;

-- It never reads its own output: three items make three more, and six make six.
INSERT INTO app SELECT id + 3 AS id, v FROM app;
INSERT INTO app SELECT *, id + 6 AS id FROM app;
SELECT COUNT(*), MAX(id), SUM(v) FROM app;

INSERT INTO app SELECT n AS id FROM generate_series(12, 13) AS n;
INSERT INTO app SELECT n AS id FROM generate_series(12, 13) AS n ON CONFLICT DO NOTHING;
INSERT INTO app VALUES {id: 13}, {id: 14} ON CONFLICT DO NOTHING;
REPLACE INTO app SELECT id, v + 1 AS v FROM app WHERE id = 12;
SELECT * FROM app WHERE id IN (12, 13, 14) ORDER BY id;
INSERT INTO app SELECT 1 AS v;
INSERT INTO app SELECT 'x' AS id;
INSERT INTO app (id) SELECT 1, 2;
INSERT INTO app (id) SELECT * FROM app;

UPSERT app SET name = 'new' ADD hits 1 WHERE id = 20 RETURNING NEW;
UPSERT app SET name = upper(name) ADD hits 1 WHERE id = 20 RETURNING NEW;
UPSERT app SET twice = coalesce(hits, 4) * 2 WHERE id = 21 RETURNING NEW;
UPSERT app SET name = 'x' WHERE v = 10;
UPDATE app SET tags = <<'a', 'b'>> WHERE id = 20;
UPDATE app SET tags = set_add(tags, <<'c'>>) WHERE id = 20 RETURNING MODIFIED OLD *;
UPDATE app SET tags = set_delete(tags, <<'a'>>) WHERE id = 20 RETURNING MODIFIED NEW *;

BEGIN;
EXISTS (SELECT * FROM app WHERE id = 20 AND hits = 2);
NOT EXISTS (SELECT * FROM app WHERE id = 99);
INSERT INTO app VALUES {id: 30};
COMMIT;
BEGIN;
EXISTS (SELECT * FROM app WHERE id = 20 AND hits = 3);
INSERT INTO app VALUES {id: 31};
COMMIT;
SELECT id FROM app WHERE id IN (30, 31);
EXISTS (SELECT * FROM app WHERE v = 10);
