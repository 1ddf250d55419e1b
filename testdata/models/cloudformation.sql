-- Functions are evaluated with the parameters' defaults.
IMPORT MODEL FROM 'parcels.yaml';
SHOW TABLES;
SHOW CREATE TABLE parcels_test;
