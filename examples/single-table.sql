-- One table holds a help desk's tenants, their users and their tickets. This designs it, fills it and queries it.
SET clock = 'manual';
SET seed = 1;

CREATE TABLE app (
  PK STRING PARTITION KEY, SK STRING SORT KEY, kind STRING NOT NULL,
  GLOBAL INDEX GSI1 (GSI1PK STRING, GSI1SK STRING) KEYS TOGETHER);

-- Twenty tenants. A user's key in the index finds them by their email address.
INSERT INTO app SELECT 'ORG#' || n AS PK, 'ORG' AS SK, 'org' AS kind, pick('free', 'team') AS tier
  FROM generate_series(1, 20) AS n;
INSERT INTO app SELECT 'ORG#' || (1 + n % 20) AS PK, 'USER#' || lpad(n, 3, '0') AS SK, 'user' AS kind,
  'EMAIL#u' || n || '@example.com' AS GSI1PK, 'USER' AS GSI1SK
  FROM generate_series(1, 100) AS n;

-- Tickets are skewed, as real ones are: the first tenant has twice those of the second.
INSERT INTO app SELECT 'ORG#' || zipf(20) AS PK, 'TICKET#' || lpad(n, 5, '0') AS SK, 'ticket' AS kind,
  pick('open', 'done', 'done') AS status, now() - random_int(0, 86400 * 90) AS created
  FROM generate_series(1, 5000) AS n;
SELECT PK, COUNT(*) AS tickets FROM app WHERE kind = 'ticket' GROUP BY PK ORDER BY tickets DESC LIMIT 3 ALLOW SCAN;

-- One query gives a tenant's users, and another finds a user without knowing the tenant.
SELECT SK FROM app WHERE PK = 'ORG#2' AND SK LIKE 'USER#%';
SELECT PK, SK FROM app WHERE GSI1PK = 'EMAIL#u42@example.com';

-- The newest open tickets of a tenant take a read of all its tickets, and a sort.
SELECT SK, from_epoch(created) AS created FROM app
  WHERE PK = 'ORG#1' AND SK LIKE 'TICKET#%' AND status = 'open' ORDER BY created DESC LIMIT 3;

-- Give the tickets keys in the same index, and the same three take a read of three.
UPDATE app SET GSI1PK = PK || '#' || status, GSI1SK = from_epoch(created) WHERE kind = 'ticket' ALLOW SCAN;
SELECT SK, GSI1SK AS created FROM app WHERE GSI1PK = 'ORG#1#open' ORDER BY GSI1SK DESC PAGE 3;

-- keyql counts after the read, so the units are those of reading the tenant's tickets.
SELECT status, COUNT(*), from_epoch(MAX(created)) AS newest FROM app
  WHERE PK = 'ORG#1' AND SK LIKE 'TICKET#%' GROUP BY status;

-- The promises refuse a write that would leave an item out of the index unseen. This counts any that the server let in.
CHECK TABLE app;
