-- The time is 1767225600. Only a number of seconds expires, and not one over five years old.
CREATE TABLE logins (id STRING PARTITION KEY, GLOBAL INDEX by_user (user STRING)) WITH (ttl = 'expires', stream = 'KEYS_ONLY');
INSERT INTO logins VALUES
  {id: 'minute', user: 'An', expires: 1767225660}, {id: 'renewed', user: 'An', expires: 1767225660},
  {id: 'hour', expires: 1767229200}, {id: 'day', expires: 1767312000}, {id: 'week', expires: 1767830400},
  {id: 'text', expires: '1767225660'}, {id: 'millis', expires: 1767225660000}, {id: 'ancient', expires: 5};
UPDATE logins REMOVE expires WHERE id = 'renewed';
WAIT 60s;
SELECT id FROM logins WHERE user = 'An';
WAIT 1s;
RESET CAPACITY;
SELECT id FROM logins WHERE user = 'An';
SHOW CHANGES ON logins LIMIT 1;
SHOW CAPACITY;

-- A longer delay does not bring back 'hour', though nothing has looked since it expired.
WAIT 1h;
SET ttl_delay = '48h';
SET now = '2026-01-03T00:00:00Z';
SELECT id FROM logins;

-- Nor does turning TTL off bring back 'day'. It saves 'week'.
WAIT 25h;
ALTER TABLE logins SET (ttl = NULL);
SET now = '2026-02-01T00:00:00Z';
SELECT id FROM logins;

-- Turning it on finds the items that are there already.
ALTER TABLE logins SET (ttl = 'expires');
SELECT id FROM logins;
CHECK TABLE logins;
SET now = 'soon';
