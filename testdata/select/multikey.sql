CREATE TABLE visits (
  id NUMBER PARTITION KEY, country STRING, city STRING, year NUMBER, month NUMBER,
  GLOBAL INDEX by_place ((country, city), year, month));
INSERT INTO visits VALUES
  (1, 'VN', 'Huế', 2025, 12), (2, 'VN', 'Huế', 2026, 10), (3, 'VN', 'Huế', 2026, 9), (4, 'VN', 'Vinh', 2026, 1);
INSERT INTO visits VALUES {id: 5, country: 'VN', city: 'Huế', year: 2026};

-- Entries sort by each sort attribute in turn. An item that lacks one is not there.
SELECT id, year, month FROM visits USING INDEX by_place WHERE city = 'Huế' AND country = 'VN';
SELECT id FROM visits WHERE country = 'VN' AND city IN ('Huế', 'Vinh') AND year = 2026 AND month < 10;

-- After a gap or a range, a test only filters.
SELECT id FROM visits USING INDEX by_place WHERE country = 'VN' AND city = 'Huế' AND month = 9;
SELECT id FROM visits WHERE country = 'VN' AND city = 'Huế' AND year > 2025 AND month = 9;

SELECT id FROM visits USING INDEX by_place WHERE country = 'VN';                  -- scan_required
SELECT id FROM visits WHERE country = 'VN' AND city = 'Huế' AND year = 2026;      -- scan_required
CREATE GLOBAL INDEX wide ON visits ((country, city, year, month, id));            -- invalid_schema
