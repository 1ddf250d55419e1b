-- Options are given with the table, and changed later. NULL turns one off.
CREATE TABLE visits (site STRING PARTITION KEY, at NUMBER SORT KEY, page STRING, GLOBAL INDEX by_page (page))
  THROUGHPUT (READ 5, WRITE 5)
  WITH (ttl = 'expires', stream = 'new_image', tags = {team: 'web', 'cost centre': '7'}, point_in_time_recovery = TRUE);
DESCRIBE visits;
ALTER TABLE visits SET (ttl = NULL, stream = 'KEYS_ONLY', tags = {team: 'ads'}, deletion_protection = TRUE);
SHOW CREATE TABLE visits;

-- LIKE copies the definition, without the options.
CREATE TABLE archive LIKE visits;
SHOW CREATE TABLE archive;

DROP TABLE visits;
ALTER TABLE visits SET (deletion_protection = FALSE, stream = NULL, tags = NULL, point_in_time_recovery = NULL);
SHOW CREATE TABLE visits;
DROP TABLE visits;

-- A local index may have the table's own sort key, if it says what it projects.
CREATE TABLE notes (owner STRING PARTITION KEY, id NUMBER SORT KEY, LOCAL INDEX slim (id));
CREATE TABLE notes (owner STRING PARTITION KEY, id NUMBER SORT KEY, LOCAL INDEX slim (id) PROJECTION KEYS_ONLY);
INSERT INTO notes VALUES {owner: 'An', id: 1, body: 'milk'};
SELECT * FROM notes USING INDEX slim WHERE owner = 'An';
CHECK TABLE notes;
