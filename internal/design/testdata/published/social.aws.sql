-- The items and patterns of social.sql, under the keys that AWS publishes. A follow is stored once for each direction.
CREATE TABLE aws (PK STRING PARTITION KEY, SK STRING SORT KEY) WITH (ttl = 'expires');
INSERT INTO aws SELECT user_id AS PK, 'info' AS SK, name, content FROM users;
INSERT INTO aws SELECT user_id AS PK, 'count' AS SK, followers, following, posts FROM user_counts;
INSERT INTO aws SELECT follower_id || '#following' AS PK, followed_id AS SK FROM follows;
INSERT INTO aws SELECT followed_id || '#followers' AS PK, follower_id AS SK FROM follows;
INSERT INTO aws SELECT user_id || '#posts' AS PK, post_id AS SK, content FROM posts;
INSERT INTO aws SELECT post_id || '#likes' AS PK, user_id AS SK FROM likes;
INSERT INTO aws SELECT post_id || '#count' AS PK, 'count' AS SK, total FROM like_counts;
INSERT INTO aws SELECT user_id || '#timeline' AS PK, post_id || '#' || author_id AS SK, expires FROM timeline;
ASSUME aws HAS 76000000 ITEMS AND 22000000 DISTINCT PK;

CREATE PATTERN follow RATE 2/s AS (INSERT INTO aws VALUES {PK: 'u' || random_int(0, 1999999) || '#following', SK: 'u' ||
  random_int(10, 1e12)}; INSERT INTO aws VALUES {PK: 'u' || random_int(10, 1e12) || '#followers', SK: 'u' || random_int(0, 1999999)}; UPDATE aws SET following = following + 1 WHERE PK = 'u' || random_int(0, 4) AND SK = 'count';
  UPDATE aws SET followers = followers + 1 WHERE PK = 'u' || random_int(5, 9) AND SK = 'count');
CREATE PATTERN post RATE 2/s AS INSERT INTO aws VALUES {PK: 'u' || random_int(0, 1999999) || '#posts', SK: 'q' || now(),
  content: repeat('x', 300)};
CREATE PATTERN fan_out RATE 12/s AS INSERT INTO aws VALUES {PK: 'u' || random_int(0, 1999999) || '#timeline', SK: 'q' ||
  now() || '#' || 'u' || random_int(0, 1999999), expires: now() + 7 * 86400};
CREATE PATTERN add_like RATE 8/s AS INSERT INTO aws VALUES {PK: 'p' || random_int(0, 5999999) || '#likes', SK: 'u' ||
  random_int(10, 1e12)};
CREATE PATTERN count_like RATE 8/s AS UPDATE aws SET total = total + 1 WHERE PK = 'p' || random_int(0, 29) || '#count'
  AND SK = 'count';
CREATE PATTERN author RATE 50/s AS SELECT * FROM aws WHERE PK = 'u' || random_int(0, 9) AND SK = 'info';
CREATE PATTERN followers RATE 10/s AS SELECT SK FROM aws WHERE PK = 'u' || random_int(0, 9) || '#followers';
CREATE PATTERN following RATE 10/s AS SELECT SK FROM aws WHERE PK = 'u' || random_int(0, 9) || '#following';
CREATE PATTERN own_posts RATE 20/s AS SELECT * FROM aws WHERE PK = 'u' || random_int(0, 9) || '#posts' ORDER BY SK;
CREATE PATTERN likers RATE 10/s AS SELECT SK FROM aws WHERE PK = 'p' || random_int(0, 29) || '#likes';
CREATE PATTERN like_count RATE 200/s AS SELECT total FROM aws WHERE PK = 'p' || random_int(0, 29) || '#count' AND SK =
  'count';
CREATE PATTERN feed RATE 100/s AS SELECT SK FROM aws WHERE PK = 'u' || random_int(0, 9) || '#timeline';
CREATE PATTERN mixed_profile RATE 50/s AS SELECT * FROM aws WHERE PK = 'u' || random_int(0, 9);
