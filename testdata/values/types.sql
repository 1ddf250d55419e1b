CREATE TABLE things (id NUMBER PARTITION KEY);

-- All ten types, and the empty forms that DynamoDB allows.
INSERT INTO things VALUES
  {id: 1, s: 'it''s', n: -1.5e3, b: X'CAFE', yes: TRUE, nothing: null, l: [1, 'a', [false]],
   m: {'k': 1, inner: {"a b": 2}}, ss: <<'b', 'a'>>, ns: <<10, 9>>, bs: <<x'02', x'01'>>},
  {id: 2, s: '', b: X'', l: [], m: {}};
.mode vertical
SELECT * FROM things WHERE id = 1;
.mode ddbjson
SELECT * FROM things ORDER BY id;
.mode jsonl
SELECT * FROM things ORDER BY id;

-- Only E'...' has escapes. A semicolon or dashes in a string are text.
INSERT INTO things VALUES {id: 3, plain: 'a\n; -- b', escaped: E'a\n\tb'};
SELECT plain, escaped FROM things WHERE id = 3;

INSERT INTO things VALUES {id: 4, v: <<>>};          -- invalid_value
INSERT INTO things VALUES {id: 4, v: <<1, 1.0>>};    -- invalid_value
INSERT INTO things VALUES {id: 4, v: <<1, 'a'>>};    -- invalid_value
INSERT INTO things VALUES {id: 4, v: <<TRUE>>};      -- invalid_value
INSERT INTO things VALUES {id: 4, v: X'ABC'};        -- invalid_value
INSERT INTO things VALUES {id: 4, v: 1, 'v': 2};     -- invalid_value
INSERT INTO things VALUES {id: 4, '': 1};            -- invalid_value
INSERT INTO things VALUES {id: ?};                   -- invalid_value

-- A scalar may lie inside 31 lists, but not 32.
INSERT INTO things VALUES {id: 5, v: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]};
INSERT INTO things VALUES {id: 6, v: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]};  -- invalid_value
