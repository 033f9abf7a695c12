# Each target installs what it needs first. The build itself is described in CMakeLists.txt.

DATA ?= examples/ames.csv.gz
TARGET ?= Sale_Price
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=

VENV := build/venv
FOLDERS := $(wildcard include src tests bench examples scripts python)
CXX_FILES = $(shell find $(FOLDERS) -name '*.h' -o -name '*.cpp')
TYPED_PYTHON = $(shell find $(filter-out tests,$(FOLDERS)) -name '*.py')

.PHONY: build test demo lint sanitize configure

build: configure
	cmake --build build -j $(JOBS) --target tabmlp_command

test: configure
	cmake --build build -j $(JOBS)
	ctest --test-dir build -j $(JOBS) --output-on-failure

demo: build
	mkdir -p build/demo
	build/tabmlp train "$(DATA)" --target "$(TARGET)" -o build/demo/model.tabmlp \
	  --oof build/demo/out_of_fold.csv --history build/demo/history.csv

lint: configure $(VENV)/installed
	@echo clang-format; clang-format-14 --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(if $(TYPED_PYTHON),$(VENV)/bin/mypy $(TYPED_PYTHON))
	run-clang-tidy-19 -p build -j $(JOBS) -quiet '^$(CURDIR)/(src|tests|bench)/'

# The C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer.
sanitize:
	@scripts/setup.sh build
	cmake --preset sanitizers $(CMAKE_FLAGS)
	cmake --build build/sanitizers -j $(JOBS)
	ctest --test-dir build/sanitizers -j $(JOBS) --output-on-failure

configure:
	@scripts/setup.sh build
	cmake --preset release $(CMAKE_FLAGS)

$(VENV)/installed: scripts/lint-requirements.txt scripts/setup.sh
	@scripts/setup.sh lint
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	touch $@
