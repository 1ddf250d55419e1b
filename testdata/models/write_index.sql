-- SHOW CREATE INDEX prints one index, to paste into a definition that cannot be written back whole.
IMPORT MODEL FROM 'staged.yaml';
CREATE GLOBAL INDEX by_guest ON rooms_dev (guest STRING, "on" NUMBER) PROJECTION INCLUDE (floor);
SHOW CREATE TABLE rooms_dev AS CLOUDFORMATION;
SHOW CREATE INDEX by_guest ON rooms_dev AS CLOUDFORMATION;
SHOW CREATE INDEX by_guest AS TERRAFORM;
SHOW CREATE INDEX by_guest AS JSON;

-- Another format makes another resource.
SHOW CREATE TABLE rooms_dev AS TERRAFORM;

CREATE TABLE stays (room STRING PARTITION KEY, day STRING SORT KEY, price NUMBER, LOCAL INDEX by_price (price));
SHOW CREATE INDEX by_price AS TERRAFORM;
SHOW CREATE INDEX by_price AS JSON;

SHOW CREATE INDEX by_guest;
SHOW CREATE INDEX by_gest ON rooms_dev AS JSON;
SHOW CREATE INDEX nowhere AS JSON;
CREATE GLOBAL INDEX by_guest ON stays ("{{resolve:ssm:a}}" STRING);
SHOW CREATE INDEX by_guest AS JSON;
SHOW CREATE INDEX by_guest ON stays AS CLOUDFORMATION;
