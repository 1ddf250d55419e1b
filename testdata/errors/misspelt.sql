-- ADVISE proposes no index on a name in the wrong case.
CREATE TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY);
INSERT INTO songs VALUES {album: 'a', title: 'Rain', Singer: 'Lan'}, {album: 'a', title: 'Dawn', Singer: 'Huy'};
SELECT title FROM songs WHERE singer = 'Lan' ALLOW SCAN;
ADVISE;
