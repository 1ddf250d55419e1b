SELECT * FROM songs s LEFT JOIN albums a ON s.album = a.id;    -- unsupported
SELECT type, COUNT(*) FROM songs GROUP BY type;                -- unsupported
SELECT * FROM songs WHERE title LIKE 'R%';                     -- unsupported
SELECT * FROM songs WHERE album IN (SELECT id FROM albums);    -- unsupported
SELECT a FROM songs UNION SELECT a FROM albums;                -- unsupported
SELECT DISTINCT type FROM songs;                               -- unsupported
SELECT SUM(plays) FROM songs;                                  -- unsupported
SELECT * FROM songs LIMIT 5 OFFSET 5;                          -- unsupported
TRUNCATE songs;                                                -- unsupported
CREATE TABLE songs (id INT PRIMARY KEY, title TEXT NOT NULL);  -- unsupported
CREATE UNIQUE INDEX by_title ON songs (title);                 -- unsupported
CREATE VIEW hits AS SELECT * FROM songs;                       -- unsupported
ALTER TABLE songs ADD COLUMN year INT;                         -- unsupported
INSERT INTO songs VALUES (1) ON CONFLICT DO NOTHING;           -- unsupported
