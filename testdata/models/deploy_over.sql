-- What is written back is compared with what was imported.
IMPORT MODEL FROM 'rooms.yaml';
CREATE GLOBAL INDEX by_floor ON rooms (floor NUMBER);
SHOW CREATE TABLE rooms AS CLOUDFORMATION;
CREATE GLOBAL INDEX by_wing ON rooms (wing STRING);
SHOW CREATE TABLE rooms AS CLOUDFORMATION;

-- A table that is made again is still that resource.
DROP TABLE rooms;
CREATE TABLE rooms (code STRING PARTITION KEY);
SHOW CREATE TABLE rooms AS CLOUDFORMATION;
SHOW CREATE TABLE rooms AS TERRAFORM;

-- Terraform would destroy the table to give it another key.
IMPORT MODEL FROM 'guests.tf';
DROP TABLE guests;
CREATE TABLE guests (code STRING PARTITION KEY);
SHOW CREATE TABLE guests AS TERRAFORM; -- unsupported
DROP TABLE guests;
CREATE TABLE guests (id STRING PARTITION KEY);
SHOW CREATE TABLE guests AS TERRAFORM;
