-- Each way to give the key.
CREATE TABLE one (id STRING PRIMARY KEY);
CREATE TABLE two (id STRING HASH KEY, at NUMBER RANGE KEY);
CREATE TABLE three (at NUMBER SORT KEY, id BINARY PARTITION KEY);
CREATE TABLE four (note STRING, PRIMARY KEY (id STRING, at NUMBER)) THROUGHPUT (READ 5, WRITE 6);
SHOW TABLES;

-- Each spelling of a type.
CREATE TABLE spellings (
  id VARCHAR(20) PRIMARY KEY, a S, b TEXT, c CHAR(2), d N, e INT, f INTEGER, g BIGINT, h DECIMAL(10, 2), i FLOAT,
  j B, k BLOB, l BOOL, m BOOLEAN, n LIST, o MAP, p STRING SET, q NUMBER SET, r BINARY SET);
SHOW CREATE TABLE spellings;

-- A declared type that is no key's is not enforced.
INSERT INTO spellings (id, d) VALUES ('x', 'not a number');

CREATE TABLE one (id NUMBER PRIMARY KEY);  -- table_exists
CREATE TABLE IF NOT EXISTS one (id NUMBER PRIMARY KEY);  -- table_exists
CREATE TABLE IF NOT EXISTS one (id STRING PRIMARY KEY);
CREATE TABLE IF NOT EXISTS one (id STRING PRIMARY KEY, GLOBAL INDEX by_kind (kind STRING));

-- A dropped table takes its items with it.
INSERT INTO one VALUES ('x');
DROP TABLE one;
DROP TABLE one;  -- table_not_found
DROP TABLE IF EXISTS one;
CREATE TABLE IF NOT EXISTS one (id NUMBER PRIMARY KEY);
SELECT COUNT(*) FROM one;

CREATE TABLE bad (a STRING);                                         -- invalid_schema
CREATE TABLE bad (a STRING SORT KEY);                                -- invalid_schema
CREATE TABLE bad (a BOOLEAN PRIMARY KEY);                            -- invalid_schema
CREATE TABLE bad (a STRING PRIMARY KEY, a NUMBER);                   -- invalid_schema
CREATE TABLE bad (a STRING, PRIMARY KEY (a, a));                     -- invalid_schema
CREATE TABLE bad (a STRING, PRIMARY KEY (a, b));                     -- invalid_schema
CREATE TABLE bad (a STRING, PRIMARY KEY (a NUMBER));                 -- invalid_schema
CREATE TABLE bad (a STRING PRIMARY KEY, PRIMARY KEY (a));            -- invalid_schema
CREATE TABLE bad (a S, b S, c S, PRIMARY KEY (a, b, c));             -- invalid_schema
CREATE TABLE bad (a STRING PRIMARY KEY, b MAP SET);                  -- invalid_schema
CREATE TABLE bad (a STRING PRIMARY KEY) THROUGHPUT (READ 0, WRITE 1);  -- invalid_schema
