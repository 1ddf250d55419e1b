-- Words that are reserved elsewhere work bare, and keywords ignore case.
create table words (type STRING partition key, name STRING sort key, key S, status S, year N, count N, size N, index N, order N, map MAP, date S, value N);
Insert Into words Values ('t', 'n', 'k', 's', 2026, 1, 2, 3, 4, {value: 5}, 'd', 6);
select type, name, key, status, year, count, size, index, order, map.value, date, value
  from words where type = 't' and count = 1 and size = 2 and SIZE(key) = 1 and order < value order by order desc;
UPDATE words SET count = count + size, index = order REMOVE date WHERE type = 't' AND name = 'n' RETURNING NEW;

-- Names keep their case, may be in any script, and may be anything in double quotes.
INSERT INTO words (type, name, Name, tên, 名前, "GSI1-PK", "a.b", a, "from", "say ""hi""")
  VALUES ('u', 'lower', 'upper', 'Lan', '蘭', 'dash', 'one name', {b: ['a path']}, 'reserved', 'quotes');
SELECT name, Name, tên, 名前, "GSI1-PK", "a.b", a.b[0] AS path, "from", "say ""hi""" FROM words WHERE type = 'u';
SELECT * FROM Words;  -- table_not_found

-- A table's name needs quotes if it has a dot, which would otherwise lead to an index.
CREATE TABLE "app.users" (id STRING PARTITION KEY);
SELECT COUNT(*) FROM "app.users";

-- Double quotes make a name, never a string.
SELECT * FROM words WHERE type = "t";  -- scan_required
SELECT name FROM words WHERE type = 't' AND status = "s";
SELECT words.name FROM words WHERE type = 't';

/* A comment; with a semicolon. */ SELECT /* inside */ COUNT(*) -- to the end of the line;
FROM words
