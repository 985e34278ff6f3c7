# A thin layer over CMake; docs/building.md describes it. Everything is made under build/.

PREFIX ?= /usr/local
PYTHON ?= python3
CMAKE_FLAGS ?=
FILES ?= /usr/share/sounds/alsa/*.wav
JOBS ?= $(shell nproc)

VENV := $(CURDIR)/build/venv/bin
ARCH := $(shell uname -m)
BASELINE := $(if $(filter x86_64,$(ARCH)),sse2,neon)
ASAN_ISAS ?= $(or $(shell grep -om1 avx2 /proc/cpuinfo),$(BASELINE))
SOURCES = $(shell find include src mpi python tests bench demo examples -name '*.[ch]' -o -name '*.cu*')
SETUP := PYTHON=$(PYTHON) scripts/setup.sh
WITH_MKL := HOTFFT_MKL_LIBRARY=$$(find $(CURDIR)/build/venv/lib -maxdepth 1 -name 'libmkl_rt.so.*')
CTEST := $(WITH_MKL) ctest -j $(JOBS) --output-on-failure --no-tests=error --test-dir
WITH_PACKAGE := PYTHONPATH=$(CURDIR)/build/python
EVERYTHING := -DHOTFFT_TESTS=ON -DHOTFFT_BENCH=ON -DHOTFFT_DEMO=ON -DHOTFFT_PYTHON=ON \
              -DPython_EXECUTABLE=$(VENV)/python
CHECKING := -DHOTFFT_TESTS=ON -DHOTFFT_CUDA=OFF -DHOTFFT_MPI=OFF

# $(call configure,FOLDER,OPTIONS) and $(call compile,FOLDER,TARGET)
configure = cmake -S . -B $(1) -G Ninja --log-level=NOTICE $(2) $(CMAKE_FLAGS)
compile = cmake --build $(1) -j $(JOBS) --target $(2)

.NOTPARALLEL:
.PHONY: library install python demo bench lint format everything clean
.PHONY: test test-c test-python test-asan test-tsan test-neon build-asan build-tsan

library:
	@$(SETUP) build
	$(call configure,build)
	$(call compile,build,hotfft_libraries)

install: library
	cmake --install build --prefix "$(PREFIX)" --component c

# Installs nothing, for machines without a network.
python:
	$(call configure,build,-DHOTFFT_PYTHON=ON -DPython_EXECUTABLE=$$(command -v $(PYTHON)))
	$(call compile,build,hotfft_python)
	@echo 'To use it: export $(WITH_PACKAGE)'

demo:
	@$(SETUP) demo
	$(call configure,build,-DHOTFFT_DEMO=ON)
	$(call compile,build,spectrograms)
	@mkdir -p build/spectrograms
	build/demo/spectrograms build/spectrograms $(FILES)

everything:
	@$(SETUP) test
	$(call configure,build,$(EVERYTHING))
	$(call compile,build,all)

test: test-asan test-tsan test-neon test-python test-c

test-c: everything
	$(CTEST) build

# Without bytecode, each of the many imports of PyTorch takes five times as long.
test-python: everything
	PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=$(CURDIR)/build/bytecode \
	    $(WITH_PACKAGE) $(WITH_MKL) $(VENV)/pytest -q -n $(JOBS)

# All instruction sets share their source, so a sanitizer gets one. TSan cannot see MKL's locks.
# ASan leaves out the longest runs on simulated GPUs, whose kernels its sweep covers.
build-asan: OPTIONS := -DHOTFFT_SANITIZE=address,undefined -DHOTFFT_ISAS='$(ASAN_ISAS)'
test-asan: PICK := -E 'cuda_compile|tier_2|(large|faults|cache|threads)_test_simulated_native'
build-tsan: OPTIONS := -DHOTFFT_SANITIZE=thread -DHOTFFT_ISAS=$(BASELINE)
test-tsan: PICK := -R 'threads|stress|pool|process|cache_cache|held|sweep_$(BASELINE)' -E 'mkl|hipfft'
build-asan build-tsan: build-%:
	@$(SETUP) c-test
	$(call configure,build/$*,$(CHECKING) $(OPTIONS))
	$(call compile,build/$*,all)
test-asan test-tsan: test-%: build-%
	@$(SETUP) test
	$(CTEST) build/$* $(PICK)

test-neon:
ifeq ($(ARCH),x86_64)
	@$(SETUP) test
	$(call configure,build/neon,$(CHECKING) --toolchain cmake/aarch64.cmake)
	$(call compile,build/neon,run_sweep)
	$(CTEST) build/neon
endif

bench:
	@$(SETUP) bench
	$(call configure,build,-DHOTFFT_BENCH=ON -DHOTFFT_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/python)
	$(call compile,build,all)
	$(WITH_PACKAGE) $(WITH_MKL) PATH="$(VENV):$$PATH" bench/run.sh

lint:
	@$(SETUP) test lint
	$(VENV)/python scripts/check_includes.py
	@clang-format-22 --dry-run --Werror $(SOURCES)
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	$(call configure,build,$(EVERYTHING))
	scripts/tidy.sh $(JOBS)

format:
	@$(SETUP) lint
	@clang-format-22 -i $(SOURCES)
	$(VENV)/ruff format

clean:
	rm -rf build
