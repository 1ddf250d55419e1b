-- PartiQL, as it is typed in the AWS console.
CREATE TABLE "Kites" (Maker STRING PARTITION KEY, Model STRING SORT KEY, GLOBAL INDEX "by-colour" (Colour STRING));
INSERT INTO "Kites" VALUE {'Maker': 'Aero', 'Model': 'Delta', 'Colour': 'red', 'Span': 1.2e2, 'Tags': <<'big'>>, 'Sizes': <<1, 2>>};
insert into Kites value {'Maker': 'Aero', 'Model': 'Box', 'Span': -.73e1, 'Note': NULL, 'Sold': true, 'Parts': {'Lines': [{'Metres': 30}, 'it''s']}};

SELECT * FROM "Kites"."by-colour" WHERE "Colour" = 'red';
SELECT Model FROM "Kites" WHERE Maker IN ['Aero', 'Breeze'] ORDER BY Maker DESC, Model DESC;
SELECT Parts.Lines[0].Metres, "Parts"."Lines"[1], Parts['Lines'][0] FROM Kites WHERE Maker = 'Aero' AND Model = 'Box';
SELECT Model FROM Kites WHERE Maker = 'Aero' AND Colour IS MISSING AND Span IS NOT MISSING;
SELECT Model FROM Kites WHERE Maker = 'Aero' AND Note IS NULL AND Sold = TRUE;
SELECT Model FROM Kites WHERE Maker = 'Aero' AND attribute_type("Tags", 'SS') AND NOT attribute_type(Span, 'S');
SELECT Model FROM Kites WHERE Maker = 'Aero' AND BEGINS_WITH("Model", 'De') AND Contains("Tags", 'big') AND SIZE(Sizes) > 1;
SELECT Model FROM Kites WHERE (Maker = 'Aero' OR Maker = 'Breeze') AND Span BETWEEN -10 AND 10 AND Span != 0 AND Span <> 1;
SELECT Model FROM Kites WHERE Maker = 'Aero' AND Span NOT IN [120] AND Span NOT BETWEEN 1 AND 2;
SELECT Model FROM Kites WHERE Maker = 'Aero' AND Sizes = <<2, 1>>;
SELECT Model FROM Kites WHERE Span > 100;  -- scan_required: the console would scan unasked

UPDATE "Kites" SET Prizes=1 SET Shows={'Years':[2024]} WHERE Maker='Aero' AND Model='Delta' RETURNING ALL OLD *;
UPDATE "Kites" SET Shows.Years = list_append(Shows.Years, [2025]) SET Prizes = Prizes + 1 WHERE Maker='Aero' AND Model='Delta' RETURNING MODIFIED OLD *;
UPDATE "Kites" SET Tags = set_add(Tags, <<'new'>>) SET Sizes = SET_DELETE(Sizes, <<1>>) WHERE Maker='Aero' AND Model='Delta' RETURNING MODIFIED NEW *;
UPDATE "Kites" REMOVE Shows.Years[0] REMOVE Prizes SET Pilots = <<'Ann'>> WHERE Maker='Aero' AND Model='Delta' RETURNING ALL NEW *;
UPDATE "Kites" SET Span = Span - 1, Fans = set_add(Fans, <<'Bo'>>) REMOVE Shows, Pilots WHERE Maker='Aero' AND Model='Delta' RETURNING MODIFIED NEW *;
FROM "Kites" WHERE Maker='Aero' AND Model='Delta' SET Span = 90 REMOVE Fans RETURNING ALL NEW *;

BEGIN;
EXISTS(SELECT * FROM "Kites" WHERE Maker = 'Aero' AND Model = 'Box' AND Colour IS MISSING);
UPDATE "Kites" SET Span = 91 WHERE Maker = 'Aero' AND Model = 'Delta';
COMMIT;

DELETE FROM "Kites" WHERE "Maker" = 'Aero' AND "Model" = 'Box' RETURNING ALL OLD *;
