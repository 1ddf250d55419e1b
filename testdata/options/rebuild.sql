-- The hint lifts the protection, and puts it and the stream back last.
CREATE TABLE notes (owner STRING PARTITION KEY, id NUMBER SORT KEY, LOCAL INDEX by_day (day STRING))
  WITH (ttl = 'expires', stream = 'KEYS_ONLY', deletion_protection = TRUE);
DROP INDEX by_day;
