CREATE TABLE things (id NUMBER PARTITION KEY);
INSERT INTO things VALUES {id: 1, a: 1, b: 2, l: ['x', 'y', 'z'], m: {k: 1}, s: <<'p', 'q'>>};
.mode jsonl

-- Every right-hand side sees the item as it was, so this swaps.
UPDATE things SET a = b, b = a WHERE id = 1 RETURNING NEW;
UPDATE things SET a = a + 10, b = b - 0.5, c = if_not_exists(c, 0) + 1, d = if_not_exists(a, 0) WHERE id = 1 RETURNING NEW;
UPDATE things REMOVE a, b, c, d, absent, m.absent, l[9] WHERE id = 1 RETURNING ALL NEW *;

-- Positions are those of the old list, and one past the end appends.
UPDATE things SET l[1] = 'Y', l[9] = 'end', m.j = [1] REMOVE l[0] WHERE id = 1 RETURNING NEW;
UPDATE things SET l = list_append(['first'], l), e = list_append(if_not_exists(e, []), [1]) WHERE id = 1 RETURNING *;

-- ADD starts from nothing, and a set that is emptied goes away.
UPDATE things ADD n 5, s <<'q', 'r'>>, t <<1>> REMOVE l, m, e WHERE id = 1 RETURNING NEW;
UPDATE things ADD n -2 DELETE s <<'p', 'z'>>, t <<1>>, u <<1>> WHERE id = 1 RETURNING NEW;
UPDATE things SET n = 4 WHERE id = 1 AND n = 3 RETURNING OLD;
.mode table

-- UPDATE never creates an item, and a failed condition is no error.
UPDATE things SET n = 1 WHERE id = 2;
UPDATE things SET n = 1 WHERE id = 1 AND n = 3;

UPDATE things SET id = 2 WHERE id = 1;                  -- key_update
UPDATE things REMOVE id WHERE id = 1;                   -- key_update
UPDATE things SET x = absent + 1 WHERE id = 1;          -- invalid_expression
UPDATE things SET x = s + 1 WHERE id = 1;               -- invalid_expression
UPDATE things SET x = n + 'a' WHERE id = 1;             -- invalid_expression
UPDATE things SET x = list_append(n, [1]) WHERE id = 1; -- invalid_expression
UPDATE things SET absent.k = 1 WHERE id = 1;            -- invalid_expression
UPDATE things SET n = if_not_exists(n, n) WHERE id = 1; -- invalid_expression
UPDATE things SET m = {} REMOVE m.k WHERE id = 1;       -- invalid_expression
UPDATE things ADD s <<1>> WHERE id = 1;                 -- invalid_expression
UPDATE things ADD x 'a' WHERE id = 1;                   -- invalid_expression
UPDATE things DELETE s 'q' WHERE id = 1;                -- invalid_expression
SELECT * FROM things;
