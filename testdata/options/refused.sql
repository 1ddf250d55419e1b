CREATE TABLE visits (site STRING PARTITION KEY, page STRING);
ALTER TABLE visits SET (strem = 'KEYS_ONLY');
ALTER TABLE visits SET (stream = 'EVERYTHING');
ALTER TABLE visits SET (ttl = 5);
ALTER TABLE visits SET (ttl = 'a', ttl = 'b');
ALTER TABLE visits SET (tags = {team: 1});
ALTER TABLE visits SET (tags = {'aws:team': 'a'});
ALTER TABLE visits SET (deletion_protection = TRUE, tags = {'': 'a'});
ALTER TABLE nowhere SET (ttl = 'a');
CREATE TABLE copy LIKE nowhere;
CREATE TABLE visits LIKE visits;
SHOW CHANGES ON visits;
-- None of that changed the table. This is allowed, with a warning.
ALTER TABLE visits SET (ttl = 'page');
SHOW CREATE TABLE visits;
