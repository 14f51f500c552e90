CREATE TABLE numbers (t TINYINT, b BIGINT, f FLOAT, d DOUBLE, m DECIMAL(7,3), w DECIMAL(38,18), s STRING);
INSERT INTO numbers VALUES
  (125, 9223372036854775807, 2.5, 2.675, 9999.995, '9999999999999999999.999999999999999999', 'zz'),
  (-25, -15, -0.25, -0.4, -2.5, '-12345678901.123456785', '-ff'),
  (20, 256, 1234.5677, 1e19, 0.125, '0.000000000000000005', 'FFFFFFFFFFFFFFFFF'),
  (0, 0, 'Infinity', 'NaN', 0, 0, '日本'),
  (3, 27, 0.1, 123456789012345.67, 1.5, 100, 'abc'),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT round(t, -1), round(b, -1), round(f, 1), round(d), round(d, 2), round(d, -2), round(d, 30), round(m), round(m, 2), round(m, -1), round(m, 5), round(w, 8), round(d, NULL) FROM numbers;
SELECT bround(t, -1), bround(b, -1), bround(f), bround(f, 1), bround(d, 2), bround(m), bround(m, 2), bround(w, 8), bround(w, 17) FROM numbers;
SELECT floor(d), ceil(d), floor(b), floor(m), ceil(m), floor(w), ceil(w), abs(t), abs(f), abs(w), sign(d), sign(w), sign(t) FROM numbers;
SELECT sqrt(d), cbrt(b), exp(m), ln(t), log2(b), log10(f), log(t, b), pow(m, t), pow(1, f), sin(t), cos(t), tan(t), asin(f), acos(f), atan(d), factorial(t) FROM numbers;
SELECT bin(t), bin(b), hex(b), hex(s), hex(m), hex(unhex(s)), conv(s, 16, 10), conv(s, 36, -10), conv(b, 10, 36), conv(b, 10, -2), conv('101', t, 10) FROM numbers;
SELECT hash(t), hash(b), hash(f), hash(d), hash(m), hash(w), hash(s), hash(cast(s AS VARCHAR(9))), hash(cast(s AS CHAR(9))), hash(cast(s AS BINARY)), hash(t > 0), hash(t, s, m) FROM numbers;
SELECT hash(array(t, 1Y)), hash(map(s, b)), hash(struct(s, d)), hash(create_union(1, t, s)) FROM numbers;
SELECT hash(DATE '2020-01-02'), hash(TIMESTAMP '2020-01-02 03:04:05.678'), hash(TIMESTAMP '1960-01-02 03:04:05.678'), hash(INTERVAL '14' MONTH), hash(INTERVAL '-1 02:03:04.5' DAY TO SECOND), hash(NULL);
SELECT rand(-5), rand(9223372036854775807), rand(t) FROM numbers;
-- expect: error [Error 10016]
SELECT round(d, t) FROM numbers;
-- expect: error [Error 10014]
SELECT bin(1.5);
