-- Statements that differ only in their values share a row.
CREATE TABLE votes (poll STRING PARTITION KEY, id NUMBER SORT KEY, GLOBAL INDEX by_voter (voter STRING)) THROUGHPUT (READ 1, WRITE 1);
INSERT INTO votes VALUES {poll: 'a', id: 1, voter: 'An'};
INSERT INTO votes VALUES {poll: 'a', id: 2, voter: 'Chi'};
SELECT id FROM votes WHERE voter = 'An';
SELECT id FROM votes WHERE voter = 'Huy';
SELECT id FROM votes USING PRIMARY WHERE poll = 'a' AND voter = 'Chi';
SHOW TRAFFIC;
