"""Operators and functions on 10M cached rows with nulls and skew.

A case with many result rows ends in an aggregate over all of them, so that fetching them is not what is timed.
"""

import polars as pl
from polars import col

import events
from programs import Case, race, started

ROWS = 10_000_000


def group_by(name, *keys):
    listed = ", ".join(keys)
    return Case(
        f"Group by {name}",
        f"SELECT count(*), max(n), sum(total), max(mean) FROM "
        f"(SELECT count(*) n, sum(quantity) total, avg(amount) mean FROM events GROUP BY {listed})",
        polars=lambda t: t["events"]
        .group_by(keys)
        .agg(n=pl.len(), total=col("quantity").sum(), mean=col("amount").mean())
        .select(pl.len(), col("n").max(), col("total").sum(), col("mean").max()),
    )


def join(name, key, how):
    return Case(
        f"Join on {name}",
        f"SELECT region, count(*), sum(amount * score) FROM events {how} JOIN accounts USING ({key}) GROUP BY region",
        polars=lambda t: t["events"]
        .join(t["accounts"], on=key, how=how)
        .group_by("region")
        .agg(pl.len(), pl.when(col("score").count() > 0).then((col("amount") * col("score")).sum())),
    )


def sort(name, *keys):
    listed = ", ".join(keys)
    return Case(
        f"Sort by {name}",
        f"SELECT {listed}, id FROM events ORDER BY {listed}",
        polars=lambda t: t["events"].select(*keys, "id").sort(keys),
        large=True,
    )


def per_row(name, sql, polars, duckdb=None):
    """The count and the greatest of a value that is computed for each row."""
    query = "SELECT count(v), max(v) FROM (SELECT {} AS v FROM events)".format
    return Case(name, query(sql), query(duckdb or sql), lambda t: t["events"].select(v=polars).select(col("v").count(), m=col("v").max()))


def distinct(column):
    return col(column).drop_nulls().n_unique()


CASES = [
    group_by("few keys", "country"),
    group_by("many keys", "item"),
    group_by("sparse keys", "account"),
    group_by("long strings", "url"),
    group_by("three keys", "country", "day", "quantity"),
    Case("Count distinct integers", "SELECT count(DISTINCT account) FROM events", polars=lambda t: t["events"].select(distinct("account"))),
    Case("Count distinct strings", "SELECT count(DISTINCT email) FROM events", polars=lambda t: t["events"].select(distinct("email"))),
    Case(
        "Count distinct by group",
        "SELECT country, count(DISTINCT item), count(DISTINCT day) FROM events GROUP BY country",
        polars=lambda t: t["events"].group_by("country").agg(distinct("item"), distinct("day")),
    ),
    Case("Median", "SELECT median(amount) FROM events", polars=lambda t: t["events"].select(col("amount").median())),
    Case(
        "Median by few keys",
        "SELECT country, median(amount) FROM events GROUP BY country",
        polars=lambda t: t["events"].group_by("country").agg(col("amount").median()),
    ),
    Case(
        "Median by many keys",
        "SELECT sum(m) FROM (SELECT median(amount) m FROM events GROUP BY item)",
        polars=lambda t: t["events"].group_by("item").agg(col("amount").median()).select(col("amount").sum()),
    ),
    join("sparse keys", "account", "inner"),
    join("strings", "email", "inner"),
    join("sparse keys, outer", "account", "left"),
    sort("a double", "amount"),
    sort("a string", "email"),
    sort("three keys", "country", "day", "quantity"),
    Case(
        "Top 100",
        "SELECT id, amount, email FROM events ORDER BY amount DESC LIMIT 100",
        polars=lambda t: t["events"].select("id", "amount", "email").top_k(100, by="amount"),
    ),
    Case(
        "Top 3 of each group",
        "SELECT count(*), sum(amount) FROM (SELECT amount, row_number() OVER (PARTITION BY day ORDER BY amount DESC) n "
        "FROM events) WHERE n <= 3",
        polars=lambda t: t["events"].group_by("day").agg(col("amount").top_k(3)).explode("amount").select(pl.len(), col("amount").sum()),
    ),
    per_row(
        "Window: rank",
        "rank() OVER (PARTITION BY item ORDER BY amount NULLS LAST)",
        col("amount").fill_null(float("inf")).rank("min").over("item"),
    ),
    per_row(
        "Window: running sum",
        "sum(quantity) OVER (PARTITION BY country ORDER BY id)",
        col("quantity").cum_sum().forward_fill().over("country", order_by="id"),
    ),
    per_row(
        "Window: moving average",
        "avg(amount) OVER (PARTITION BY country ORDER BY id ROWS 9 PRECEDING)",
        col("amount").rolling_mean(10, min_samples=1).over("country", order_by="id"),
    ),
    per_row(
        "Window: lag",
        "amount - lag(amount) OVER (PARTITION BY account ORDER BY id)",
        col("amount") - col("amount").shift().over("account", order_by="id"),
    ),
    per_row("Window: share of group", "amount / sum(amount) OVER (PARTITION BY day)", col("amount") / col("amount").sum().over("day")),
    per_row("upper", "upper(message)", col("message").str.to_uppercase()),
    per_row("substring and concat", "substring(message, 3, 8) || country", col("message").str.slice(2, 8) + col("country")),
    per_row("replace", "replace(message, 'error', 'fault')", col("message").str.replace_all("error", "fault", literal=True)),
    per_row("split_part", "split_part(email, '@', 2)", col("email").str.split_exact("@", 1).struct[1]),
    per_row("LIKE", "message LIKE '%login%'", col("message").str.contains("login", literal=True)),
    per_row(
        "rlike",
        "message RLIKE '(error|retry) [0-9]{3}ms'",
        col("message").str.contains("(error|retry) [0-9]{3}ms"),
        "regexp_matches(message, '(error|retry) [0-9]{3}ms')",
    ),
    per_row("regexp_extract", "regexp_extract(message, 'id=([0-9]+)', 1)", col("message").str.extract("id=([0-9]+)", 1)),
    per_row(
        "regexp_replace",
        "regexp_replace(message, '[0-9]+', '#')",
        col("message").str.replace_all("[0-9]+", "#"),
        "regexp_replace(message, '[0-9]+', '#', 'g')",
    ),
    per_row("year and month", "year(day) * 100 + month(day)", col("day").dt.year() * 100 + col("day").dt.month()),
    per_row("date_trunc", "date_trunc('month', at_time)", col("at_time").dt.truncate("1mo")),
    per_row(
        "date_format",
        "date_format(at_time, 'yyyy-MM-dd HH:mm')",
        col("at_time").dt.strftime("%Y-%m-%d %H:%M"),
        "strftime(at_time, '%Y-%m-%d %H:%M')",
    ),
    per_row(
        "datediff",
        "datediff(day, CAST(at_time AS DATE))",
        (col("day") - col("at_time").dt.date()).dt.total_days(),
        "day - CAST(at_time AS DATE)",
    ),
]


def run():
    with started("Events", events.tables(ROWS)) as programs:
        return race("10M cached rows with nulls and skew", programs, CASES)
