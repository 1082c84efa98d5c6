"""Reads and writes files with other libraries, for peers_test.go.

    peers.py copy OUT FILE...   saves what pyarrow reads from each Parquet file as OUT/NAME.arrow
    peers.py rewrite FOLDER     reads FOLDER/{parquet,flat,csv,json,arrow,flat-arrow} and saves them again in many ways
    peers.py orc FOLDER         adds columns to FOLDER/parquet, and saves it as want.parquet and in many kinds of ORC
"""
import glob
import os
import random
import sys

import duckdb
import polars
import pyarrow as pa
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq


def save_arrow(table, path, open_writer=pa.ipc.new_file, **options):
    with open_writer(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=400)


def copy(out, paths):
    for path in paths:
        table = pq.read_table(path, coerce_int96_timestamp_unit="us", partitioning=None)
        save_arrow(table, os.path.join(out, os.path.basename(path) + ".arrow"))


def rewrite(folder):
    """A name that starts with all- has every column, and one with flat- the flat ones."""
    os.chdir(folder)
    part = lambda name: glob.glob(name + "/part-*")[0]
    table, flat = pq.read_table(part("parquet"), page_checksum_verification=True), pq.read_table(part("flat"))
    for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]:
        for version in ["1.0", "2.0"]:
            pq.write_table(table, f"all-{codec}-{version}.parquet", compression=codec, data_page_version=version, data_page_size=300,
                           write_batch_size=97, row_group_size=1000, dictionary_pagesize_limit=500, write_page_checksum=True)
    pq.write_table(table, "all-integers.parquet", use_dictionary=False, store_decimal_as_integer=True, use_compliant_nested_type=False)
    numbers, decimals = ["i8", "i16", "i", "l", "day", "at", "wall"], ["small", "medium", "wide"]
    for name, encodings in {
        "delta": {**dict.fromkeys(numbers, "DELTA_BINARY_PACKED"), **dict.fromkeys(decimals + ["s"], "DELTA_BYTE_ARRAY"), "b": "RLE"},
        "split": {**dict.fromkeys(numbers + decimals + ["f", "d"], "BYTE_STREAM_SPLIT"), "s": "DELTA_LENGTH_BYTE_ARRAY"},
    }.items():
        pq.write_table(table, f"all-{name}.parquet", use_dictionary=False, column_encoding=encodings, data_page_size=2000)

    save_arrow(pa.ipc.open_file(part("arrow")).read_all(), "all-lz4.arrow", compression="lz4")
    coded = table.set_column(table.schema.get_field_index("s"), "s", table["s"].dictionary_encode())
    save_arrow(coded, "all-stream.arrow", pa.ipc.new_stream)
    polars.read_parquet(part("flat")).write_parquet("flat-polars.parquet")
    polars.read_ipc(part("flat-arrow")).write_ipc("flat-polars.arrow")

    options = pa.csv.ConvertOptions(column_types=flat.schema, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False)
    pq.write_table(pa.csv.read_csv(part("csv"), parse_options=pa.csv.ParseOptions(newlines_in_values=True), convert_options=options),
                   "flat-pyarrow-csv.parquet")

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    for version in ["v1", "v2"]:
        db.execute(f"copy (from '{part('parquet')}') to 'all-duckdb-{version}.parquet' (parquet_version {version})")
    columns = {row[0]: row[1] for row in db.execute(f"describe from '{part('flat')}'").fetchall()}
    db.execute(f"copy (from read_csv('{part('csv')}', header=true, columns={columns}, allow_quoted_nulls=false)) to 'flat-duckdb-csv.parquet'")
    # DuckDB takes JSON numbers through a double, so the long decimals come from the Parquet file.
    db.execute(f"copy (select j.* replace (p.medium as medium, p.wide as wide) from read_json('{part('json')}', columns={columns}) j "
               f"positional join '{part('flat')}' p) to 'flat-duckdb-json.parquet'")
    db.execute(f"copy (from '{part('flat')}') to 'flat-duckdb.csv'")

    pq.write_table(pa.table({
        "u8": pa.array([255], pa.uint8()), "u32": pa.array([2**32 - 1], pa.uint32()), "u64": pa.array([2**64 - 1], pa.uint64()),
        "nanos": pa.array([-1], pa.timestamp("ns", "UTC")), "millis": pa.array([1], pa.timestamp("ms")),
        "time": pa.array([3723500], pa.time32("ms")), "half": pa.array([1.5]).cast(pa.float16()), "nothing": pa.array([None]),
        "id": pa.array([bytes(range(16))], pa.uuid()),
    }), "foreign.parquet")


def orc(folder):
    os.chdir(folder)
    # ORC has no timestamp without a zone, and its writers lose a second just before 1970.
    table, chance = pq.read_table("parquet").drop_columns(["wall", "at"]), random.Random(1)
    rows = range(table.num_rows)
    # Each of these calls for another kind of run.
    for name, values in {
        "repeats": [i // 5 for i in rows], "steps": [7 - 3 * i for i in rows], "rising": [i * i for i in rows], "falling": [-i * i for i in rows],
        "outliers": [chance.randrange(2**40) if chance.random() < 0.01 else chance.randrange(-50, 50) for _ in rows],
        "rare": [2**62 if i % 400 == 399 else chance.randrange(9) for i in rows],
        "at": pa.array([chance.randrange(-2**42, 2**42) * 10 ** (i % 4) // 10 ** (i % 7) * 10 ** (i % 7) for i in rows], pa.timestamp("us", "UTC")),
    }.items():
        table = table.append_column(name, pa.array(values))
    pq.write_table(table, "want.parquet")
    for codec in ["uncompressed", "snappy", "zlib", "lz4", "zstd"]:
        pa.orc.write_table(table.slice(0, 30), f"small-{codec}.orc", compression=codec, dictionary_key_size_threshold=1.0)
        for version, dictionary, strategy in [("0.11", 0.0, "speed"), ("0.11", 1.0, "speed"), ("0.12", 0.0, "speed"), ("0.12", 1.0, "compression")]:
            pa.orc.write_table(table, f"all-{codec}-{version}-{dictionary}.orc", compression=codec, file_version=version, stripe_size=100_000,
                               dictionary_key_size_threshold=dictionary, compression_strategy=strategy)


if sys.argv[1] == "orc":
    orc(sys.argv[2])
elif sys.argv[1] == "copy":
    copy(sys.argv[2], sys.argv[3:])
else:
    rewrite(sys.argv[2])
