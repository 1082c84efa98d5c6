# These targets need micromamba, and g++ to build the data generator.
.PHONY: bench tpc-answers

BENCHMARKS ?= startup cells tpch
SUITES ?= tpch tpcds
suite-data = $(patsubst %,bench/data/%/queries.json,$(1))

bench: build .tools/bench/ready $(call suite-data,tpch $(filter tpcds,$(BENCHMARKS)))
	.tools/bench/bin/python bench/compare.py $(BENCHMARKS)

tpc-answers: build .tools/bench/ready .tools/spark/ready $(call suite-data,$(SUITES))
	PATH="$(TOOLS)/spark/bin:$$PATH" SPARK_LOCAL_IP=127.0.0.1 python bench/spark_answers.py $(SUITES)
	.tools/bench/bin/python bench/check_answers.py $(SUITES)

.tools/bench/ready: bench/requirements.txt
	$(call conda-env,.tools/bench,--file $<)
	touch $@

bench/data/%/queries.json:
	mkdir -p bench/data
	go run -C bench/tpcdata . -suite $* -sf 1 -out ../data/$*
