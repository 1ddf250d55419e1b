SELEC * FROM songs;                                 -- syntax
SELECT * FORM songs;                                -- syntax
SELECT * FROM songs WHRE album = 'a';               -- syntax
SELECT * FROM songs WHERE;                          -- syntax
SELECT a, FROM songs;                               -- syntax
INSERT INTO songs VALUES {tags: [1, 2,]};           -- syntax
SELECT * FROM 'songs';                              -- syntax
SELECT * FROM my-songs;                             -- syntax
SELECT * FROM songs WHERE (a = 1;                   -- syntax
SELECT * FROM songs WHERE tên = ‘Lan’;              -- syntax
CREATE TABLE songs (from STRING PARTITION KEY);     -- syntax
CREATE TABLE songs (id STRNG PARTITION KEY);        -- syntax
ALTER TABLE songs ADD GLOBL INDEX by_a (a);         -- syntax
INSERT INTO songs VALUES ('a', 1)
SELECT * FROM songs;                                -- syntax
hello;                                              -- syntax
SELECT * FROM songs WHERE title = 'never closed;
