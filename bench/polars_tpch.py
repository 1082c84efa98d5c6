"""TPC-H queries in Polars' own API, over lazy frames by table name."""

from datetime import date

import polars as pl
from polars import col

PRICE = col("l_extendedprice") * (1 - col("l_discount"))


def starting(column, day, years=0, months=0):
    """Whether column is in the period that starts on day."""
    month = day.month - 1 + months
    return col(column).is_between(day, date(day.year + years + month // 12, month % 12 + 1, 1), closed="left")


def nations(t, name):
    return t["nation"].filter(col("n_name") == name)


def nations_of(t, region):
    return t["region"].filter(col("r_name") == region).join(t["nation"], left_on="r_regionkey", right_on="n_regionkey")


def q1(t):
    return (
        t["lineitem"]
        .filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            col("l_quantity").sum().alias("sum_qty"),
            col("l_extendedprice").sum().alias("sum_base_price"),
            PRICE.sum().alias("sum_disc_price"),
            (PRICE * (1 + col("l_tax"))).sum().alias("sum_charge"),
            col("l_quantity").mean().alias("avg_qty"),
            col("l_extendedprice").mean().alias("avg_price"),
            col("l_discount").mean().alias("avg_disc"),
            pl.len().alias("count_order"),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(t):
    offers = (
        t["part"]
        .filter(col("p_size") == 15, col("p_type").str.ends_with("BRASS"))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(t["supplier"], left_on="ps_suppkey", right_on="s_suppkey")
        .join(nations_of(t, "EUROPE"), left_on="s_nationkey", right_on="n_nationkey")
    )
    return (
        offers.filter(col("ps_supplycost") == col("ps_supplycost").min().over("p_partkey"))
        .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", "s_address", "s_phone", "s_comment")
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(t):
    day = date(1995, 3, 15)
    return (
        t["customer"]
        .filter(col("c_mktsegment") == "BUILDING")
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .filter(col("o_orderdate") < day, col("l_shipdate") > day)
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(PRICE.sum().alias("revenue"))
        .select("o_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(t):
    late = t["lineitem"].filter(col("l_commitdate") < col("l_receiptdate"))
    return (
        t["orders"]
        .filter(starting("o_orderdate", date(1993, 7, 1), months=3))
        .join(late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("o_orderpriority")
        .len()
        .sort("o_orderpriority")
    )


def q5(t):
    return (
        nations_of(t, "ASIA")
        .join(t["customer"], left_on="n_nationkey", right_on="c_nationkey")
        .join(t["orders"].filter(starting("o_orderdate", date(1994, 1, 1), years=1)), left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .join(t["supplier"], left_on=["l_suppkey", "n_nationkey"], right_on=["s_suppkey", "s_nationkey"])
        .group_by("n_name")
        .agg(revenue=PRICE.sum())
        .sort("revenue", descending=True)
    )


def q6(t):
    return (
        t["lineitem"]
        .filter(
            starting("l_shipdate", date(1994, 1, 1), years=1),
            col("l_discount").is_between(0.05, 0.07),
            col("l_quantity") < 24,
        )
        .select((col("l_extendedprice") * col("l_discount")).sum().alias("revenue"))
    )


def q7(t):
    pair = t["nation"].filter(col("n_name").is_in(["FRANCE", "GERMANY"]))
    suppliers = t["supplier"].join(pair, left_on="s_nationkey", right_on="n_nationkey").select("s_suppkey", supp_nation="n_name")
    customers = t["customer"].join(pair, left_on="c_nationkey", right_on="n_nationkey").select("c_custkey", cust_nation="n_name")
    return (
        t["lineitem"]
        .filter(starting("l_shipdate", date(1995, 1, 1), years=2))
        .join(suppliers, left_on="l_suppkey", right_on="s_suppkey")
        .join(t["orders"].join(customers, left_on="o_custkey", right_on="c_custkey"), left_on="l_orderkey", right_on="o_orderkey")
        .filter(col("supp_nation") != col("cust_nation"))
        .group_by("supp_nation", "cust_nation", year=col("l_shipdate").dt.year())
        .agg(PRICE.sum())
        .sort("supp_nation", "cust_nation", "year")
    )


def q8(t):
    return (
        t["part"]
        .filter(col("p_type") == "ECONOMY ANODIZED STEEL")
        .join(t["lineitem"], left_on="p_partkey", right_on="l_partkey")
        .join(t["orders"].filter(starting("o_orderdate", date(1995, 1, 1), years=2)), left_on="l_orderkey", right_on="o_orderkey")
        .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
        .join(nations_of(t, "AMERICA").select("n_nationkey"), left_on="c_nationkey", right_on="n_nationkey")
        .join(t["supplier"], left_on="l_suppkey", right_on="s_suppkey")
        .join(t["nation"], left_on="s_nationkey", right_on="n_nationkey")
        .group_by(year=col("o_orderdate").dt.year())
        .agg((PRICE * (col("n_name") == "BRAZIL")).sum() / PRICE.sum())
        .sort("year")
    )


def q9(t):
    return (
        t["part"]
        .filter(col("p_name").str.contains("green", literal=True))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(t["supplier"], left_on="ps_suppkey", right_on="s_suppkey")
        .join(t["nation"], left_on="s_nationkey", right_on="n_nationkey")
        .join(t["lineitem"], left_on=["p_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .group_by("n_name", year=col("o_orderdate").dt.year())
        .agg((PRICE - col("ps_supplycost") * col("l_quantity")).sum())
        .sort("n_name", "year", descending=[False, True])
    )


def q10(t):
    return (
        t["customer"]
        .join(t["orders"].filter(starting("o_orderdate", date(1993, 10, 1), months=3)), left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"].filter(col("l_returnflag") == "R"), left_on="o_orderkey", right_on="l_orderkey")
        .join(t["nation"], left_on="c_nationkey", right_on="n_nationkey")
        .group_by("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
        .agg(revenue=PRICE.sum())
        .select("c_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
        .top_k(20, by="revenue")
    )


def q11(t):
    suppliers = t["supplier"].join(nations(t, "GERMANY"), left_on="s_nationkey", right_on="n_nationkey")
    return (
        t["partsupp"]
        .join(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
        .group_by("ps_partkey")
        .agg(value=(col("ps_supplycost") * col("ps_availqty")).sum())
        .filter(col("value") > col("value").sum() * 0.0001)
        .sort("value", descending=True)
    )


def q12(t):
    urgent = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        t["lineitem"]
        .filter(
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            starting("l_receiptdate", date(1994, 1, 1), years=1),
        )
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .group_by("l_shipmode")
        .agg(high=urgent.sum(), low=(~urgent).sum())
        .sort("l_shipmode")
    )


def q13(t):
    return (
        t["customer"]
        .join(t["orders"].filter(~col("o_comment").str.contains("special.*requests")), left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(c_count=col("o_orderkey").count())
        .group_by("c_count")
        .len()
        .sort("len", "c_count", descending=True)
    )


def q14(t):
    return (
        t["lineitem"]
        .filter(starting("l_shipdate", date(1995, 9, 1), months=1))
        .join(t["part"], left_on="l_partkey", right_on="p_partkey")
        .select(100 * (PRICE * col("p_type").str.starts_with("PROMO")).sum() / PRICE.sum())
    )


def q15(t):
    return (
        t["lineitem"]
        .filter(starting("l_shipdate", date(1996, 1, 1), months=3))
        .group_by("l_suppkey")
        .agg(revenue=PRICE.sum())
        .filter(col("revenue") == col("revenue").max())
        .join(t["supplier"], left_on="l_suppkey", right_on="s_suppkey")
        .select("l_suppkey", "s_name", "s_address", "s_phone", "revenue")
        .sort("l_suppkey")
    )


def q16(t):
    criticised = t["supplier"].filter(col("s_comment").str.contains("Customer.*Complaints"))
    return (
        t["part"]
        .filter(
            col("p_brand") != "Brand#45",
            ~col("p_type").str.starts_with("MEDIUM POLISHED"),
            col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(criticised, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(suppliers=col("ps_suppkey").n_unique())
        .sort("suppliers", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(t):
    return (
        t["part"]
        .filter(col("p_brand") == "Brand#23", col("p_container") == "MED BOX")
        .join(t["lineitem"], left_on="p_partkey", right_on="l_partkey")
        .filter(col("l_quantity") < 0.2 * col("l_quantity").mean().over("p_partkey"))
        .select(col("l_extendedprice").sum() / 7)
    )


def q18(t):
    large = t["lineitem"].group_by("l_orderkey").agg(col("l_quantity").sum()).filter(col("l_quantity") > 300)
    return (
        t["orders"]
        .join(large, left_on="o_orderkey", right_on="l_orderkey")
        .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
        .select("c_name", "o_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "l_quantity")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(t):
    def kind(brand, containers, quantity, size):
        return (
            (col("p_brand") == brand)
            & col("p_container").is_in(containers)
            & col("l_quantity").is_between(quantity, quantity + 10)
            & col("p_size").is_between(1, size)
        )

    return (
        t["lineitem"]
        .filter(col("l_shipmode").is_in(["AIR", "AIR REG"]), col("l_shipinstruct") == "DELIVER IN PERSON")
        .join(t["part"], left_on="l_partkey", right_on="p_partkey")
        .filter(
            kind("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | kind("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | kind("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
        )
        .select(PRICE.sum())
    )


def q20(t):
    forest = t["part"].filter(col("p_name").str.starts_with("forest"))
    surplus = (
        t["lineitem"]
        .filter(starting("l_shipdate", date(1994, 1, 1), years=1))
        .join(forest, left_on="l_partkey", right_on="p_partkey", how="semi")
        .group_by("l_partkey", "l_suppkey")
        .agg(col("l_quantity").sum())
        .join(t["partsupp"], left_on=["l_partkey", "l_suppkey"], right_on=["ps_partkey", "ps_suppkey"])
        .filter(col("ps_availqty") > 0.5 * col("l_quantity"))
    )
    return (
        t["supplier"]
        .join(nations(t, "CANADA"), left_on="s_nationkey", right_on="n_nationkey")
        .join(surplus, left_on="s_suppkey", right_on="l_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(t):
    late, other = col("l_receiptdate") > col("l_commitdate"), col("l_suppkey") != col("s_suppkey")
    waiting = (
        t["supplier"]
        .join(nations(t, "SAUDI ARABIA"), left_on="s_nationkey", right_on="n_nationkey")
        .join(t["lineitem"].filter(late), left_on="s_suppkey", right_on="l_suppkey")
        .join(t["orders"].filter(col("o_orderstatus") == "F"), left_on="l_orderkey", right_on="o_orderkey")
        .select("s_name", "s_suppkey", "l_orderkey", line="l_linenumber")
    )
    return (
        waiting.join(t["lineitem"], on="l_orderkey")
        .filter(other)
        .group_by("s_name", "l_orderkey", "line")
        .agg(others_late=late.any())
        .filter(~col("others_late"))
        .group_by("s_name")
        .len()
        .sort("len", "s_name", descending=[True, False])
        .head(100)
    )


def q22(t):
    return (
        t["customer"]
        .with_columns(code=col("c_phone").str.slice(0, 2))
        .filter(col("code").is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(col("c_acctbal") > col("c_acctbal").filter(col("c_acctbal") > 0).mean())
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("code")
        .agg(pl.len(), col("c_acctbal").sum())
        .sort("code")
    )
