# Short commands over CMake. `make demo` and `make test` install the Debian or Ubuntu packages that
# they need, and say so; the others install none.
#
#   make                        build/bin/halyard, and the libraries in build/lib
#   make demo                   simulates a peptide in water
#   make test                   builds and runs the tests
#   make install PREFIX=DIR     add CLBLAST=1 to install the replacement for CLBlast too
#   make deb                    a package in build/
#
# BUILD names the build folder, and CMAKE_FLAGS goes to CMake.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

.PHONY: all demo test install deb clean
.NOTPARALLEL:

# A new build folder leaves the tests out, until `make test` asks for them.
all:
	@cmake -S . -B "$(BUILD)" $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DHALYARD_TESTS=OFF) \
		$(CMAKE_FLAGS)
	@cmake --build "$(BUILD)" --parallel $(JOBS)

demo:
	@tools/install-packages build
	@$(MAKE) all
	@rm -rf "$(BUILD)/demo" && mkdir "$(BUILD)/demo"
	"$(BUILD)/bin/halyard" mdrun -v -s examples/demo/peptide.tpr -deffnm "$(BUILD)/demo/peptide"

# The tests run without the user's settings for GROMACS and OpenMP. GMX, which names gmx, stays.
user_settings = $(filter-out GMX,$(filter GMX% OMP_% GOMP_% KMP_%,$(.VARIABLES)))

test:
	@tools/install-packages build test
	@tools/install-plumed "$(BUILD)"
	@$(MAKE) all CMAKE_FLAGS="$(CMAKE_FLAGS) -DHALYARD_TESTS=ON"
	@env $(addprefix -u ,$(user_settings)) OMP_WAIT_POLICY=passive \
		ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure
	@tools/list-skipped "$(BUILD)"

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"
	$(if $(filter 1,$(CLBLAST)),cmake --install "$(BUILD)" --prefix "$(PREFIX)" --component clblast)

deb: all
	cd "$(BUILD)" && cpack

clean:
	rm -rf "$(BUILD)"
