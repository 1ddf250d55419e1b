SELECT * FROM songs s LEFT JOIN albums a ON s.album = a.id;         -- unsupported
SELECT * FROM songs WHERE title ILIKE 'r%';                         -- unsupported
SELECT * FROM songs WHERE album IN (SELECT id FROM albums);         -- unsupported
SELECT * FROM songs WHERE EXISTS (SELECT * FROM albums);            -- unsupported
SELECT (SELECT MAX(id) FROM albums) FROM songs;                     -- unsupported
SELECT a FROM songs UNION SELECT a FROM albums;                     -- unsupported
WITH hits AS (SELECT * FROM songs) SELECT * FROM hits;              -- unsupported
WITH RECURSIVE n AS (SELECT 1) SELECT * FROM n;                     -- unsupported
SELECT * FROM songs LIMIT 5 OFFSET 5;                               -- unsupported
SELECT row_number() OVER (ORDER BY plays) FROM songs;               -- unsupported
SELECT COUNT(*) FILTER (WHERE plays > 1) FROM songs;                -- unsupported
RESET DATABASE;                                                     -- unsupported
CREATE TABLE songs (id INT PRIMARY KEY, plays INT DEFAULT 0);       -- unsupported
CREATE UNIQUE INDEX by_title ON songs (title);                      -- unsupported
CREATE VIEW hits AS SELECT * FROM songs;                            -- unsupported
CREATE TRIGGER note AFTER INSERT ON songs;                          -- unsupported
ALTER TABLE songs ADD COLUMN year INT;                              -- unsupported
INSERT INTO songs VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1;  -- unsupported
INSERT INTO songs VALUES (1) ON DUPLICATE KEY UPDATE a = 1;         -- unsupported
