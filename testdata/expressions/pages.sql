.read tickets.txt

SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 3;
SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 3 AFTER {pk: 'ORG#1', sk: 'abd'};
SELECT sk FROM app WHERE pk = 'ORG#1' ORDER BY sk DESC PAGE 1 AFTER {pk: 'ORG#1', sk: 'abd'} CONSISTENT;

-- The key of an index's page has the table's key too, so equal index keys lose nothing.
SELECT pk, sk FROM app.by_status WHERE status = 'open' PAGE 2;
SELECT pk, sk FROM app.by_status WHERE status = 'open' PAGE 2 AFTER {age: 3, pk: 'ORG#1', sk: 'abc2', status: 'open'};

SELECT sk FROM app WHERE pk = 'ORG#1' ORDER BY hours PAGE 2;
SELECT COUNT(*) FROM app WHERE pk = 'ORG#1' PAGE 2;
SELECT n FROM generate_series(1, 3) AS n PAGE 2;
SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 0;
SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 2 AFTER {pk: 'ORG#1'};
SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 2 AFTER {pk: 'ORG#1', sk: 1};
SELECT sk FROM app WHERE pk = 'ORG#1' PAGE 2 AFTER 'abd';
