-- Statements that differ only in their values share a row.
CREATE TABLE votes (poll STRING PARTITION KEY, id NUMBER SORT KEY, GLOBAL INDEX by_voter (voter STRING)) THROUGHPUT (READ 1, WRITE 1);
INSERT INTO votes VALUES {poll: 'a', id: 1, voter: 'An'};
INSERT INTO votes VALUES {poll: 'a', id: 2, voter: 'Chi'};
SELECT id FROM votes WHERE voter = 'An';
SELECT id FROM votes WHERE voter = 'Huy';
SELECT id FROM votes USING PRIMARY WHERE poll = 'a' AND voter = 'Chi';
SHOW TRAFFIC;

-- A copy is listed under both its tables. An EXPLAIN reads nothing, even inside another statement.
CREATE TABLE drafts (id NUMBER PARTITION KEY);
CREATE TABLE copies (id NUMBER PARTITION KEY);
INSERT INTO drafts VALUES (1), (2);
INSERT INTO copies SELECT * FROM drafts;
SELECT access FROM (EXPLAIN SELECT * FROM drafts WHERE note = 2 ALLOW SCAN);
SELECT table, statement, read, returned, rcu, wcu FROM (SHOW TRAFFIC) WHERE table IN ('drafts', 'copies');

-- Generated rows are counted under the table that takes them.
CREATE TABLE numbers (n NUMBER PARTITION KEY);
INSERT INTO numbers SELECT n FROM generate_series(1, 5) AS n;
SELECT operation, read, returned, wcu FROM (SHOW TRAFFIC) WHERE table = 'numbers';
