-- What is deployed, with a sample of its items and the requests that it serves. Try:
--   keyql diff examples/change/app.sql examples/change/new.tf
IMPORT MODEL FROM 'old.tf';
INSERT INTO orders VALUES
  {id: 'o1', customer: 'An', total: 12, coupon: 'SPRING'},
  {id: 'o2', customer: 'An', total: 30},
  {id: 'o3', customer: 'Lan', total: 7, coupon: 'FIRST'},
  {id: 'o4', customer: 'Huy', total: 55};
ASSUME orders HAS 2000000 ITEMS AND 500000 DISTINCT customer AND 200 DISTINCT coupon;
CREATE PATTERN history RATE 50/s AS SELECT id, total FROM orders USING INDEX by_customer WHERE customer = 'An';
