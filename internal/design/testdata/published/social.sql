-- A social network. A profile is two kinds of item, so it takes a mixed_ pattern for each.
SET seed = 1;
CREATE TABLE users (user_id STRING PARTITION KEY);
CREATE TABLE user_counts (user_id STRING PARTITION KEY);
CREATE TABLE follows (follower_id STRING PARTITION KEY, followed_id STRING SORT KEY);
CREATE TABLE posts (user_id STRING PARTITION KEY, post_id STRING SORT KEY);
CREATE TABLE likes (post_id STRING PARTITION KEY, user_id STRING SORT KEY);
CREATE TABLE like_counts (post_id STRING PARTITION KEY);
CREATE TABLE timeline (user_id STRING PARTITION KEY, post_id STRING SORT KEY) WITH (ttl = 'expires');

INSERT INTO users SELECT 'u' || n AS user_id, 'Name ' || n AS name, repeat('x', 200) AS content
  FROM generate_series(0, 9) AS n;
INSERT INTO user_counts SELECT user_id, 6 AS followers, 6 AS following, 3 AS posts FROM users;
INSERT INTO follows SELECT 'u' || n % 10 AS follower_id, 'u' || (n + 1 + floor(n / 10)) % 10 AS followed_id
  FROM generate_series(0, 59) AS n;
INSERT INTO posts SELECT 'u' || n % 10 AS user_id, 'p' || n AS post_id, repeat('x', 300) AS content
  FROM generate_series(0, 29) AS n;
INSERT INTO likes SELECT 'p' || floor(n / 4) AS post_id, 'u' || n % 10 AS user_id FROM generate_series(0, 119) AS n;
INSERT INTO like_counts SELECT post_id, 4 AS total FROM posts;
INSERT INTO timeline SELECT 'u' || n % 10 AS user_id, 'p' || floor(n / 2) AS post_id,
  'u' || floor(n / 2) % 10 AS author_id, now() + (n + 1) * 10000 AS expires FROM generate_series(0, 59) AS n;

ASSUME users HAS 2000000 ITEMS;
ASSUME user_counts HAS 2000000 ITEMS;
ASSUME follows HAS 12000000 ITEMS AND 2000000 DISTINCT follower_id AND 2000000 DISTINCT followed_id;
ASSUME posts HAS 6000000 ITEMS AND 2000000 DISTINCT user_id;
ASSUME likes HAS 24000000 ITEMS AND 6000000 DISTINCT post_id;
ASSUME like_counts HAS 6000000 ITEMS;
ASSUME timeline HAS 12000000 ITEMS AND 2000000 DISTINCT user_id;

CREATE PATTERN follow RATE 2/s AS (INSERT INTO follows VALUES {follower_id: 'u' || random_int(0, 1999999), followed_id: 'u'
  || random_int(10, 1e12)}; UPDATE user_counts SET following = following + 1 WHERE user_id = 'u' || random_int(0, 4);
  UPDATE user_counts SET followers = followers + 1 WHERE user_id = 'u' || random_int(5, 9));
CREATE PATTERN post RATE 2/s AS INSERT INTO posts VALUES {user_id: 'u' || random_int(0, 1999999), post_id: 'q' || now(),
  content: repeat('x', 300)};
CREATE PATTERN fan_out RATE 12/s AS INSERT INTO timeline VALUES {user_id: 'u' || random_int(0, 1999999), post_id: 'q' ||
  now(), author_id: 'u' || random_int(0, 1999999), expires: now() + 7 * 86400};
CREATE PATTERN add_like RATE 8/s AS INSERT INTO likes VALUES {post_id: 'p' || random_int(0, 5999999), user_id: 'u' ||
  random_int(10, 1e12)};
CREATE PATTERN count_like RATE 8/s AS UPDATE like_counts SET total = total + 1 WHERE post_id = 'p' || random_int(0,
  29);
CREATE PATTERN author RATE 50/s AS SELECT * FROM users WHERE user_id = 'u' || random_int(0, 9);
CREATE PATTERN followers RATE 10/s AS SELECT follower_id FROM follows WHERE followed_id = 'u' || random_int(0, 9);
CREATE PATTERN following RATE 10/s AS SELECT followed_id FROM follows WHERE follower_id = 'u' || random_int(0, 9);
CREATE PATTERN own_posts RATE 20/s AS SELECT * FROM posts WHERE user_id = 'u' || random_int(0, 9) ORDER BY post_id;
CREATE PATTERN likers RATE 10/s AS SELECT user_id FROM likes WHERE post_id = 'p' || random_int(0, 29);
CREATE PATTERN like_count RATE 200/s AS SELECT total FROM like_counts WHERE post_id = 'p' || random_int(0, 29);
CREATE PATTERN feed RATE 100/s AS SELECT post_id, author_id FROM timeline WHERE user_id = 'u' || random_int(0, 9);
CREATE PATTERN mixed_profile_1 RATE 50/s AS SELECT * FROM users WHERE user_id = 'u' || random_int(0, 9);
CREATE PATTERN mixed_profile_2 RATE 50/s AS SELECT * FROM user_counts WHERE user_id = 'u' || random_int(0, 9);
