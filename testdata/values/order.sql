-- Strings sort by their UTF-8 bytes: capitals first, accents last.
CREATE TABLE words (p NUMBER PARTITION KEY, word STRING SORT KEY);
INSERT INTO words VALUES (1, 'b'), (1, 'Đ'), (1, 'Z'), (1, 'ab'), (1, 'a'), (1, '10'), (1, '9'), (1, '日本'), (1, 'a b');
SELECT word FROM words WHERE p = 1;

-- Binaries sort by unsigned bytes, and a zero byte is a byte like any other.
CREATE TABLE blobs (p BINARY PARTITION KEY, b BINARY SORT KEY);
INSERT INTO blobs VALUES (X'00', X'FF'), (X'00', X'7F'), (X'00', X'0000'), (X'00', X'00'), (X'00', X'00FF'), (X'00', X'01'), (X'0000', X'01');
SELECT b FROM blobs WHERE p = X'00' ORDER BY b DESC;
SELECT b FROM blobs WHERE p = X'00' AND begins_with(b, X'00');
