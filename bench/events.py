"""Generated tables with nulls and skew. Every value is a hash of its row's number, so they are the same each time."""

import duckdb

import tpc
from programs import sql_string

MACROS = """
CREATE MACRO uniform(i, salt) AS hash(i * 32 + salt) / 18446744073709551616.0;
CREATE MACRO pick(i, salt, n) AS floor(n * uniform(i, salt))::INT;
CREATE MACRO skewed(i, salt, n) AS floor(n * uniform(i, salt) ** 3)::INT;
CREATE MACRO sometimes(i, salt, value) AS CASE WHEN uniform(i, salt) >= 0.03 THEN value END;
CREATE MACRO account_of(n) AS (hash(n::BIGINT) >> 2)::BIGINT;
CREATE MACRO email_of(n) AS substr(md5(n::TEXT), 1, 6 + n % 9) || '.' || n || '@example' || n % 50 || '.com';
CREATE MACRO word(i, salt) AS
    ['error', 'Timeout', 'user', 'login', 'cache', 'miss', 'Zürich', 'payment', 'retry', 'ok', 'disk', 'slow'][1 + skewed(i, salt, 12)];
"""

EVENTS = """
SELECT i AS id,
    sometimes(i, 1, 'country-' || skewed(i, 2, 100)) AS country,
    sometimes(i, 3, skewed(i, 4, $rows // 10)) AS item,
    sometimes(i, 5, account_of(skewed(i, 6, $rows // 10))) AS account,
    sometimes(i, 7, email_of(skewed(i, 8, $rows // 10))) AS email,
    sometimes(i, 9, 'https://shop.example.com/catalog/' || md5(skewed(i, 10, $rows // 5)::TEXT) || '/index.html') AS url,
    sometimes(i, 11, 1 + skewed(i, 12, 50)) AS quantity,
    sometimes(i, 13, 1000 * uniform(i, 14) ** 2) AS amount,
    sometimes(i, 15, (pick(i, 16, 1000000) / 100)::DECIMAL(12, 2)) AS price,
    sometimes(i, 17, DATE '2015-01-01' + pick(i, 18, 3650)) AS day,
    sometimes(i, 19, TIMESTAMP '2015-01-01' + to_seconds(pick(i, 20, 315360000))) AS at_time,
    sometimes(i, 21, concat_ws(' ', word(i, 22), word(i, 23), 'id=' || pick(i, 24, 10000000), word(i, 25), pick(i, 26, 900) || 'ms')) AS message
FROM range($rows) t(i)
"""

ACCOUNTS = """
SELECT account_of(i) AS account, email_of(i) AS email, 'region-' || skewed(i, 27, 20) AS region, sometimes(i, 28, uniform(i, 29)) AS score
FROM range($rows // 10) t(i) WHERE uniform(i, 30) < 0.9
"""


def tables(rows):
    """The Parquet files of that many events and of their accounts, by table name. It writes those that are missing."""
    folder = tpc.DATA / f"events-{rows}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = {}
    for name, query in {"events": EVENTS, "accounts": ACCOUNTS}.items():
        paths[name], unfinished = folder / f"{name}.parquet", folder / "unfinished"
        if not paths[name].exists():
            duckdb.connect().execute(f"SET enable_progress_bar = false; {MACROS} COPY ({query.replace('$rows', str(rows))}) TO {sql_string(unfinished)} (FORMAT parquet)")
            unfinished.rename(paths[name])
    return paths
