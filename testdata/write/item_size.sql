-- The list has 1,000 bytes of elements, and each UPDATE makes twice as many.
CREATE TABLE big (p NUMBER PARTITION KEY, s NUMBER SORT KEY, LOCAL INDEX by_rank (rank NUMBER));
INSERT INTO big VALUES {p: 1, s: 1, l: [
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx']};
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;
UPDATE big SET l = list_append(l, l) WHERE p = 1 AND s = 1;  -- item_size

-- An item shares its 400 KB with its entry in a local index.
UPDATE big SET rank = 1 WHERE p = 1 AND s = 1;  -- item_size
SHOW TABLES;
