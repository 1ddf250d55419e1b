CREATE TABLE things (p NUMBER PARTITION KEY, id STRING SORT KEY);
INSERT INTO things VALUES
  {p: 1, id: 'binary', v: X'0102'}, {p: 1, id: 'boolean', v: TRUE}, {p: 1, id: 'list', v: ['ab', 5]},
  {p: 1, id: 'map', v: {ab: 1, z: [7]}}, {p: 1, id: 'missing'}, {p: 1, id: 'null', v: NULL},
  {p: 1, id: 'number', v: 5, w: 5}, {p: 1, id: 'set', v: <<'ab', 'c'>>}, {p: 1, id: 'string', v: 'abc'};
.mode csv

-- Another type, or no value, is simply not equal, and has no order.
SELECT id FROM things WHERE p = 1 AND v = 5.0;
SELECT id FROM things WHERE p = 1 AND v <> 5 AND v != 'abc';
SELECT id FROM things WHERE p = 1 AND v >= 0;
SELECT id FROM things WHERE p = 1 AND v = w;
SELECT id FROM things WHERE p = 1 AND v IN (5, 'abc', TRUE, NULL);
SELECT id FROM things WHERE p = 1 AND v BETWEEN 'a' AND 'b';

-- Logic has two values: of the nine items, each of these leaves out one.
SELECT COUNT(*) FROM things WHERE p = 1 AND NOT v = 5;
SELECT COUNT(*) FROM things WHERE p = 1 AND v NOT BETWEEN 1 AND 9;
SELECT COUNT(*) FROM things WHERE p = 1 AND v NOT IN (5, 6);
SELECT COUNT(*) FROM things WHERE p = 1 AND v IS NOT MISSING AND attribute_exists(v);
SELECT COUNT(*) FROM things WHERE p = 1 AND v IS NOT NULL;

-- NULL is a value.
SELECT id FROM things WHERE p = 1 AND v IS NULL;
SELECT id FROM things WHERE p = 1 AND v IS MISSING AND attribute_not_exists(v);

-- Sets and maps are equal in any order; lists are not.
SELECT id FROM things WHERE p = 1 AND (v = <<'c', 'ab'>> OR v = {z: [7], ab: 1} OR v = [5, 'ab']);

SELECT id FROM things WHERE p = 1 AND (begins_with(v, 'ab') OR BEGINS_WITH(v, X'01'));
SELECT id FROM things WHERE p = 1 AND contains(v, 'ab');
SELECT id FROM things WHERE p = 1 AND size(v) = 2;
SELECT id FROM things WHERE p = 1 AND (attribute_type(v, 'SS') OR attribute_type(v, 'BOOL'));
SELECT id, v.z[0], v[1] FROM things WHERE p = 1 AND (v.z[0] = 7 OR v[1] = 5);

-- NOT binds tighter than AND, and AND than OR.
SELECT id FROM things WHERE p = 1 AND (v = 'abc' OR NOT v = 6 AND w = 5);

SELECT id FROM things WHERE p = 1 AND v < TRUE;                  -- invalid_expression
SELECT id FROM things WHERE p = 1 AND v BETWEEN 1 AND 'z';       -- invalid_expression
SELECT id FROM things WHERE p = 1 AND begins_with(v, 5);         -- invalid_expression
SELECT id FROM things WHERE p = 1 AND contains(v, v);            -- invalid_expression
SELECT id FROM things WHERE p = 1 AND attribute_type(v, 'DATE'); -- invalid_expression
SELECT id FROM things WHERE p = 1 AND begin_with(v, 'a');        -- invalid_expression
SELECT id FROM things WHERE p = 1 AND size(v, 1) = 1;            -- invalid_expression
SELECT id FROM things WHERE p = 1 AND if_not_exists(v, 1) = 1;
SELECT id FROM things WHERE p = 1 AND v;                         -- invalid_expression
