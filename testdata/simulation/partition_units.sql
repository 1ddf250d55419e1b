-- A partition that is emptied is not listed, and has its units again when it is refilled.
CREATE TABLE jobs (queue STRING PARTITION KEY, id NUMBER SORT KEY);
INSERT INTO jobs VALUES ('mail', 1);
DELETE FROM jobs WHERE queue = 'mail' AND id = 1;
SHOW PARTITIONS ON jobs;
INSERT INTO jobs VALUES ('mail', 2);
SHOW PARTITIONS ON jobs;
