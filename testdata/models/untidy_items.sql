IMPORT MODEL FROM 'untidy_items.json';
SELECT * FROM buoys;
