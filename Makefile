.PHONY: demo build test lint openblas test-arm64 test-arm64-all model-arm64 generate check-generated bench rivals dist clean

GO_LICENSES := v2.0.1
LLVM := 19
# The packages that have build tags.
TAGGED := ./internal/simd ./internal/openblas
# The layers above the kernels have no code for an instruction set, so fewer of their tests are repeated on each.
KERNELS := ./internal/... ./kernels/... ./subspace/... ./gabor ./randproj ./bench/...
RECOGNIZER := ./recognize/... ./cmd/...
QEMU_GO := GOARCH=arm64 CGO_ENABLED=0 go test -count 1 -vet off -short -exec qemu-aarch64
# The default build, on a processor without the dot-product extension.
QEMU_OPENBLAS := GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc go test -count 1 -vet off -short -exec 'qemu-aarch64 -cpu cortex-a72'
# The linters have run vet already.
TEST := go test -count 1 -vet off
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PYTHON ?= python3
GOLANGCI := $(CURDIR)/.tools/golangci/bin/golangci-lint
SCRIPTS := bench/rivals recognize/imageset/testdata/generate.py gabor/testdata/others.py
export PATH := $(PATH):$(CURDIR)/.tools/python/bin

# OpenBLAS if it is installed, and otherwise the Go back end.
TAGS = $(shell go build ./internal/openblas 2>/dev/null || echo noblas)
# Reports a step that was skipped because a tool is missing. Under CI that is a failure.
skipped = { echo "SKIPPED: $(1)" >&2; [ -z "$$CI" ]; }

demo: build
	@rm -rf out/demo
	@go run -tags noblas ./bench/demo -o out/demo -faces "$(FACES)"
	bin/facekern train out/demo/people -o out/demo/people.npz
	bin/facekern identify out/demo/people.npz out/demo/visitors

build:
	go build -tags "$(TAGS)" -o bin/facekern ./cmd/facekern
	@bin/facekern --version

# By default the race detector sleeps for a second as each package ends.
test: lint check-generated
	GORACE=atexit_sleep_ms=0 $(TEST) -short -tags noblas -race ./...
	FACEKERN_SIMD=avx2 $(TEST) -tags noblas $(KERNELS)
	FACEKERN_SIMD=avx2 $(TEST) -tags noblas -short $(RECOGNIZER)
	$(TEST) -short -tags purego ./...
	@if scripts/need openblas; then set -ex; \
		$(TEST) ./...; \
		FACEKERN_BLAS=always $(TEST) -short ./...; \
		FACEKERN_SIMD=go $(TEST) -short ./internal/linalg ./kernels/... ./subspace/... ./randproj ./bench; \
		if scripts/need openblas-openmp; then \
			LD_LIBRARY_PATH=$$(echo /usr/lib/*/openblas-openmp) $(TEST) -short ./internal/openblas ./internal/linalg; \
		else echo "SKIPPED: Debian's OpenMP build of OpenBLAS" >&2; fi; \
	else $(call skipped,the OpenBLAS back end); fi

lint: openblas
	@scripts/need golangci-lint
	@unformatted=$$(gofmt -l $$(find . -name '*.go' -not -path './.tools/*')); [ -z "$$unformatted" ] || { echo "not gofmt-ed: $$unformatted"; exit 1; }
	go vet -tags "$(TAGS)" ./... && $(GOLANGCI) run --build-tags "$(TAGS)"
	go vet -tags purego $(TAGGED) && $(GOLANGCI) run --build-tags purego $(TAGGED)
	GOARCH=arm64 go vet ./internal/simd
	cd bench/pigo && go vet -tags "$(TAGS)" . && $(GOLANGCI) run --build-tags "$(TAGS)"
	cd internal/simd/gen && go vet . && $(GOLANGCI) run
	@if scripts/need python-linters; then set -ex; ruff check $(SCRIPTS); ruff format --check $(SCRIPTS); mypy $(SCRIPTS); \
	else $(call skipped,ruff and mypy); fi

# A separate target, so that OpenBLAS is installed before TAGS is expanded.
openblas:
	@scripts/need openblas || true

test-arm64:
	@if scripts/need llvm; then set -ex; LLVM_MC=llvm-mc-$(LLVM) $(TEST) -run NEON ./internal/simd; \
	else $(call skipped,the check of the arm64 encodings); fi
	@if scripts/need qemu; then set -ex; \
		$(QEMU_GO) $(KERNELS) ./recognize/detect ./recognize/internal/...; \
		$(QEMU_GO) -run 'KeepsOpening|^Example$$' ./recognize; \
	else $(call skipped,arm64); fi
	@if scripts/need qemu && scripts/need openblas-arm64; then set -ex; \
		$(QEMU_OPENBLAS) -skip 'ThreadedCall|/never|/measured' ./internal/simd ./internal/openblas ./internal/linalg ./bench; \
	else $(call skipped,arm64 with OpenBLAS); fi

test-arm64-all:
	scripts/need qemu && scripts/need openblas-arm64
	$(QEMU_GO) ./...
	$(QEMU_OPENBLAS) -timeout 30m ./...

model-arm64:
	scripts/need llvm && scripts/need qemu && go run ./bench/routines -mca llvm-mca-$(LLVM)

generate:
	cd internal/simd/gen && for set in avx512 avx2 neon; do go run . $$set || exit; done

check-generated:
	@before=$$(cat internal/simd/*64.* | cksum) && $(MAKE) -s generate && \
		{ [ "$$before" = "$$(cat internal/simd/*64.* | cksum)" ] || { echo "the assembly was out of date; commit what was just generated"; exit 1; }; }

bench:
	go run -tags noblas ./bench/growth -o out/bench

rivals:
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(PYTHON) bench/rivals/kernels.py --tags "$(TAGS)" $(CASES)

.tools/go-licenses-$(GO_LICENSES)/go-licenses:
	GOBIN=$(CURDIR)/$(@D) go install github.com/google/go-licenses/v2@$(GO_LICENSES)

dist: .tools/go-licenses-$(GO_LICENSES)/go-licenses
	@rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		name=facekern-$(VERSION)-$${platform%/*}-$${platform#*/}; echo dist/$$name.tar.gz; \
		export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)" -o dist/$$name/ ./cmd/facekern; \
		scripts/licenses $< dist/$$name/facekern* dist/$$name/licenses; \
		cp -R LICENSE README.md docs dist/$$name/; tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done

clean:
	rm -rf bin dist out .tools
