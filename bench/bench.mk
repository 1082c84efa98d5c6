# These targets need micromamba, and g++ to build the data generator.
.PHONY: bench tpc-answers

BENCHMARKS ?= startup cells tpch parquet operators tpcds output files memory closures cluster
PEERS ?= duckdb polars pyspark
SUITES ?= tpch tpcds
BENCH_PYTHON = PATH="$(TOOLS)/bench/bin:$$PATH" SPARK_LOCAL_IP=127.0.0.1 python
suite-data = $(patsubst %,bench/data/%/queries.json,$(1))

bench: build .tools/bench/ready $(call suite-data,$(if $(filter cells tpch parquet files,$(BENCHMARKS)),tpch) $(filter tpcds,$(BENCHMARKS)))
	PEERS="$(PEERS)" $(BENCH_PYTHON) bench/compare.py $(BENCHMARKS)

tpc-answers: build .tools/bench/ready $(call suite-data,$(SUITES))
	$(BENCH_PYTHON) bench/spark_answers.py $(SUITES)
	$(BENCH_PYTHON) bench/check_answers.py $(SUITES)

.tools/bench/ready: bench/requirements.txt
	$(call conda-env,.tools/bench,--file $<)
	touch $@

bench/data/%/queries.json:
	mkdir -p bench/data
	go run -C bench/tpcdata . -suite $* -sf 1 -out ../data/$*
