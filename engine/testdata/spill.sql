-- Each SELECT must spill within 1 MB, and give the rows that it gives in memory, in the same order.
CREATE TEMP VIEW t AS SELECT id, pmod(hash(id), 20000) k, IF(id % 3 = 0, 7, nullif(pmod(hash(id, 1), 9000), 5)) skewed,
  nullif(concat('name ', pmod(hash(id, 2), 30000)), 'name 9') s, concat('g', id % 11) few, 1e0 / (id + 1) x,
  CAST(id * 1e15 AS DECIMAL(38, 2)) wide, id % 2 = 0 even, IF(id % 5 = 0, NULL, array(id, NULL, id % 7)) list,
  named_struct('a', id % 13, 'b', map(CAST(id AS STRING), array(few))) nested
FROM range(0, 40000, 1, 3);
CREATE TEMP VIEW u AS SELECT id, nullif(pmod(hash(id, 3), 30000), 1) k, concat('name ', id) s, sqrt(id) y FROM range(0, 25000, 1, 2);

SELECT * FROM t ORDER BY few DESC, skewed NULLS LAST;
SELECT id, s FROM t SORT BY s DESC, list;
SELECT id, s, nested FROM t ORDER BY s, x LIMIT 30000 OFFSET 5;
SELECT /*+ REPARTITION(5) */ *, rand(1) FROM t;
SELECT id, repeat(s, 1000) FROM t WHERE id % 40 = 0 ORDER BY k;

SELECT k, sum(x), stddev(x), first(s), max(s), sum(wide), count(*) FILTER (WHERE even) FROM t GROUP BY k;
SELECT DISTINCT s, list FROM t;
SELECT s, few, avg(x) FROM t GROUP BY ROLLUP (s, few);
SELECT skewed, median(x), collect_list(s), collect_set(few), count(DISTINCT k), sum(DISTINCT x) FROM t GROUP BY skewed;
SELECT few, count(DISTINCT s), sum(x) FROM t GROUP BY few;
SELECT median(x), count(DISTINCT s), count(DISTINCT k) FROM t;
SELECT even, approx_count_distinct(s), sum(DISTINCT x) FILTER (WHERE k > 9), count(DISTINCT k, list) FROM t GROUP BY even;
-- Partial aggregates decide on a bypass after they have spilled: one for, and one against.
SELECT sum(x), count(*) FROM (SELECT id % 500000, sum(1e0 / (id + 1)) x FROM range(0, 600000, 1, 1) GROUP BY 1);
SELECT sum(x), count(*) FROM (SELECT id % 200000, sum(1e0 / (id + 1)) x FROM range(0, 600000, 1, 1) GROUP BY 1);

SELECT t.id, u.id, nested, y FROM t JOIN u USING (k);
SELECT /*+ BROADCAST(t) */ t.id, u.id FROM t JOIN u ON skewed = u.id AND x < y;
SELECT /*+ BROADCAST(u) */ t.id, u.id FROM t FULL JOIN u ON t.k + 1 = u.k AND t.id > u.id;
SELECT /*+ BROADCAST(t) */ t.id, u.id FROM t LEFT JOIN u USING (s);
SELECT /*+ BROADCAST(t) */ t.id FROM t ANTI JOIN u USING (s);
SELECT /*+ SHUFFLE_HASH(t) */ t.id, u.s FROM t FULL JOIN u ON skewed <=> u.k;
SELECT /*+ SHUFFLE_HASH(u) */ t.s FROM t SEMI JOIN u ON t.k = u.k AND t.id < u.id;
SELECT /*+ MERGE(u) */ t.id, u.id, few FROM u LEFT JOIN t USING (k);
SELECT /*+ BROADCAST(t) */ t.id, s, r.id FROM t FULL JOIN range(3) r ON t.k < r.id;
SELECT id FROM t WHERE skewed NOT IN (SELECT k FROM u WHERE k > 3);
SELECT id FROM t WHERE skewed NOT IN (SELECT nullif(id * 2, 8) FROM range(200000));
SELECT id FROM t WHERE even OR k IN (SELECT k FROM u);
SELECT t.k, median(y), sum(x * y) FROM t JOIN u ON t.k = u.k GROUP BY t.k;

SELECT id, rank() OVER w, lag(s) OVER w, sum(x) OVER w FROM t WINDOW w AS (PARTITION BY skewed ORDER BY few, id);
SELECT id, ntile(7) OVER (ORDER BY s), avg(x) OVER (ORDER BY s ROWS BETWEEN 500 PRECEDING AND 9 FOLLOWING) FROM t;

CACHE LAZY TABLE t;
SELECT * FROM t;
SELECT few, s, count(*) FROM t GROUP BY few, s;
SELECT a.few, b.nested FROM t a JOIN t b ON a.id = b.k;
