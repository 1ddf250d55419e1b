CREATE TABLE days (id STRING PARTITION KEY, sold_on STRING, takings NUMBER, GLOBAL INDEX by_day (id, sold_on));
IMPORT INTO days FROM 'takings.csv';
IMPORT INTO days FROM 'takings.csv' COLUMNS (sold_on DATE, due EPOCH) REPLACE;
IMPORT INTO days FROM 'takings.csv' COLUMNS (sold_on DATE MDY) REPLACE;
IMPORT INTO days FROM 'takings.csv' COLUMNS (sold_on STRING DATE);
IMPORT INTO days FROM 'takings.csv' COLUMNS (sold_on date, id, due epoch mdy) REPLACE;
SELECT * FROM days ORDER BY id;
