# `make build`, `run`, `test`, `install` and `dist` need only Go and make.
export GOTOOLCHAIN := go1.27.3

PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
TOOLS := $(CURDIR)/.tools
LINTER_VERSION := v2.15.0
LINTER := .tools/golangci-lint-$(LINTER_VERSION)/golangci-lint
CONCURRENT := ./engine ./engine/internal/scheduler ./engine/internal/memory ./engine/internal/exec ./engine/internal/files/... ./session ./cmd/...
DIST = gospark-$(VERSION)-$(subst $() ,-,$(shell GOTOOLCHAIN=$(GOTOOLCHAIN) go env GOOS GOARCH))

# Every Go command takes the same flags, so that all share one build cache.
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath
GO_BUILD = go build -ldflags '-s -w -X gospark/session.Version=$(VERSION)'

.DEFAULT_GOAL := build
.PHONY: build run test race lint e2e e2e-jupyter e2e-go e2e-files e2e-spark e2e-cluster cluster-cases connect-stubs lab install dist clean

include interp/generate.mk
-include bench/bench.mk

build: generate
	$(GO_BUILD) -o bin/gospark ./cmd/repl
	$(GO_BUILD) -o bin/gospark-kernel ./cmd/kernel

run: build
	@bin/gospark

test: generate
	go test ./...

# A race must also end the kernels and terminals that tests start. The skipped
# cases are too slow under the detector, or race on purpose.
race: generate
	GORACE='halt_on_error=1 atexit_sleep_ms=0' go test -race -skip 'TestGet$$|TestExported|Gigabyte|CellScripts/survival' $(CONCURRENT)

lint: generate $(LINTER)
	go vet ./...
	$(LINTER) run ./...

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

# $(call conda-env,FOLDER,PACKAGES) installs packages from conda-forge into a folder.
define conda-env
	@command -v micromamba >/dev/null || { \
		echo "This target installs Python tools into $(1) with micromamba, which is not on the PATH." >&2; \
		echo "Install micromamba (it is one file) and run it again." >&2; exit 1; }
	rm -rf "$(1)"
	micromamba create --yes --quiet --root-prefix "$(TOOLS)/mamba" --prefix "$(CURDIR)/$(1)" --override-channels --channel conda-forge $(2)
endef

.tools/e2e/ready: e2e/requirements.txt
	$(call conda-env,.tools/e2e,--file $<)
	touch $@

.tools/spark/ready: e2e/spark/requirements.txt
	$(call conda-env,.tools/spark,--file $<)
	touch $@

e2e: e2e-jupyter e2e-go e2e-files e2e-spark e2e-cluster

e2e-jupyter: build .tools/e2e/ready
	.tools/e2e/bin/python -m unittest discover --start-directory e2e --verbose

e2e-go: generate
	go test -tags gotests ./e2e/gotests

e2e-files: .tools/e2e/ready
	GOSPARK_PYTHON="$(TOOLS)/e2e/bin/python" GOSPARK_WEED="$(TOOLS)/e2e/bin/weed" go test -run 'Peers|Pyarrow|S3' ./engine/internal/files

e2e-spark: build .tools/spark/ready
	PATH="$(TOOLS)/spark/bin:$$PATH" python -m unittest discover --start-directory e2e/spark --verbose

CLUSTER_TESTS = GOSPARK_SPARK="$(TOOLS)/spark" PYTHONPATH=e2e .tools/e2e/bin/python -m unittest discover --start-directory e2e/cluster --verbose

e2e-cluster: build .tools/e2e/ready .tools/spark/ready
	$(CLUSTER_TESTS)

# Every recorded case on a cluster, of which e2e-cluster runs a fixed sample.
cluster-cases: build .tools/e2e/ready .tools/spark/ready
	CASES_EVERY=1 $(CLUSTER_TESTS) -k recorded

connect-stubs: .tools/spark/ready
	go run -C engine/internal/connect/pb ./generate "$(TOOLS)"/spark/lib/python3.12/site-packages/pyspark/sql/connect/proto

.tools/lab/ready:
ifneq ($(shell command -v micromamba),)
	$(call conda-env,.tools/lab,jupyterlab)
else
	python3 -m venv --clear .tools/lab && .tools/lab/bin/pip install --quiet jupyterlab || { \
		echo "JupyterLab could not be installed. Put jupyter-lab, micromamba or a python3 with venv on the PATH, and run this again." >&2; exit 1; }
endif
	touch $@

LAB := $(if $(shell command -v jupyter-lab),jupyter-lab,.tools/lab/bin/jupyter-lab)

lab: build $(if $(filter .tools/%,$(LAB)),.tools/lab/ready)
	bin/gospark-kernel install --user
	$(LAB) --notebook-dir notebooks --LabApp.default_url=/lab/tree/0-tour.ipynb $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_FLAGS)

# The kernelspec goes to the user's Jupyter folder, or under a PREFIX that was given.
install: build
	install -d "$(PREFIX)/bin"
	install bin/gospark bin/gospark-kernel "$(PREFIX)/bin"
	"$(PREFIX)/bin/gospark-kernel" install $(if $(filter file,$(origin PREFIX)),--user,--prefix "$(PREFIX)")

dist: build
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)
	cp -R bin $(wildcard README.md LICENSE docs notebooks) dist/$(DIST)
	tar -czf dist/$(DIST).tar.gz -C dist $(DIST)
	rm -rf dist/$(DIST)
	@echo dist/$(DIST).tar.gz

clean:
	rm -rf bin dist
