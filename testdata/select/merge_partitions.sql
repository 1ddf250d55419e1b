-- With IN on the partition key, each partition is read only as far as the limit.
CREATE TABLE posts (id NUMBER PARTITION KEY, GLOBAL INDEX by_shard ((topic STRING, shard NUMBER), at NUMBER) KEYS TOGETHER);
INSERT INTO posts SELECT n AS id, 'go' AS topic, n % 3 AS shard, n * 10 AS at FROM generate_series(1, 300) AS n;
SELECT id FROM posts WHERE topic = 'go' AND shard IN (0, 1, 2) ORDER BY at DESC LIMIT 4;
SELECT id FROM posts WHERE topic = 'go' AND shard IN (0, 1, 2) AND id % 2 = 0 ORDER BY at LIMIT 2;
SELECT id FROM posts WHERE topic = 'go' AND shard IN (0, 1, 7) AND at > 100 AND id <> 12 ORDER BY at LIMIT 2;

-- The forecast agrees.
CREATE PATTERN latest RATE 1/s AS SELECT id FROM posts WHERE topic = 'go' AND shard IN (0, 1, 2) ORDER BY at DESC LIMIT 4;
SELECT read, returned, rcu FROM (SHOW WORKLOAD);
