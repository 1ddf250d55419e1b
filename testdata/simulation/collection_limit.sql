-- An item here is 11 bytes, and its entry too; each is stored with 100 more.
SET collection_limit = 666;
CREATE TABLE capped (p STRING PARTITION KEY, s NUMBER SORT KEY, rank NUMBER, LOCAL INDEX by_rank (rank) PROJECTION KEYS_ONLY);
INSERT INTO capped VALUES ('a', 1, 1), ('a', 2, 1), ('a', 3, 1);
SHOW PARTITIONS ON capped;

-- The partition is exactly full. It cannot grow, even by an item that is in no index.
INSERT INTO capped VALUES {p: 'a', s: 4};                  -- collection_limit
UPDATE capped SET x = TRUE WHERE p = 'a' AND s = 1;        -- collection_limit
INSERT INTO capped VALUES ('b', 1, 1), ('a', 4, 1);        -- collection_limit
BEGIN;
INSERT INTO capped VALUES ('a', 4, 1);
COMMIT;                                                    -- collection_limit

-- Other partitions work, and so do writes that do not grow it, even past the limit.
INSERT INTO capped VALUES ('b', 1, 1);
SET collection_limit = 500;
UPDATE capped SET rank = 2 WHERE p = 'a' AND s = 1;
UPDATE capped REMOVE rank WHERE p = 'a' AND s = 2;
DELETE FROM capped WHERE p = 'a' AND s = 3;
INSERT INTO capped VALUES {p: 'a', s: 4};
SHOW PARTITIONS ON capped;

-- Without a local index there is no limit.
CREATE TABLE free (p STRING PARTITION KEY, s NUMBER SORT KEY, rank NUMBER, GLOBAL INDEX by_rank (p, rank));
INSERT INTO free VALUES ('a', 1, 1), ('a', 2, 1), ('a', 3, 1), ('a', 4, 1), ('a', 5, 1);
SHOW PARTITIONS ON free;
