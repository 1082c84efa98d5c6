# `make generate` writes the packages that cells can import: their types, doc
# comments, generic bodies and symbol tables. Git ignores all of it.
LIBRARY := interp/internal/library
GENERATOR_SOURCES := $(wildcard $(LIBRARY)/generate/* $(LIBRARY)/extract/* $(LIBRARY)/archive/*.go interp/internal/gotypes/*.go)
# Folders are listed too, so that removing a file counts as a change.
API_SOURCES := $(shell find engine plans render -name testdata -prune -o \( -type d -o -type f ! -name '*_test.go' \) -print 2>/dev/null)
# A stamp's name holds what else the output depends on.
STAMP := .tools/generated-$(subst $() ,-,$(shell GOTOOLCHAIN=$(GOTOOLCHAIN) go env GOVERSION GOOS GOARCH CGO_ENABLED))

.PHONY: generate
generate: $(STAMP)-std $(STAMP)-api

$(STAMP)-std: $(GENERATOR_SOURCES) $(wildcard $(LIBRARY)/bridge/*.go) $(if $(wildcard $(LIBRARY)/std/symbols.go),,missing-library)
$(STAMP)-api: $(GENERATOR_SOURCES) $(API_SOURCES) go.mod go.sum $(if $(wildcard $(LIBRARY)/api/symbols.go),,missing-library)
$(STAMP)-std $(STAMP)-api: $(STAMP)-%:
	go run ./$(LIBRARY)/generate $* $(LIBRARY)/$*
	@mkdir -p $(@D) && rm -f $(@D)/generated-*-$* && touch $@

.PHONY: missing-library
missing-library:
