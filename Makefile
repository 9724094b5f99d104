GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
TYPESCRIPT := typescript@5.9.3
TEST := PKGPU_TEST_STRICT=1 go test -count=1 -timeout 60m

# The packages whose tests depend on the adapter. The others run once.
ON_ADAPTER := ./cmd/... ./curve/... ./device ./dsa ./field ./rsa ./internal/arith/... ./internal/call ./internal/cli/... ./internal/run/...

# The packages with files for a browser alone.
IN_BROWSER := ./cmd/web/... ./device ./internal/gpu/native ./internal/gpu/web ./internal/host/...

.PHONY: test test-browser test-platforms test-gpu race lint api cross generated setup

# The suite on both software adapters. SwiftShader runs in a helper process.
test: setup
	PKGPU_TEST_DEVICE=llvmpipe PKGPU_TEST_ARITH=wide $(TEST) ./...
	PKGPU_TEST_DEVICE=llvmpipe PKGPU_TEST_ARITH=portable $(TEST) $(ON_ADAPTER)
	PKGPU_TEST_DEVICE=swiftshader PKGPU_TEST_ARITH=portable PKGPU_TEST_ISOLATE=1 $(TEST) $(ON_ADAPTER)

# The back end for js/wasm, every scheme on it, and the page, in headless Chromium on SwiftShader.
test-browser:
	.ci/browser
	$(TEST) -timeout 15m -tags browser ./cmd/web

# An old system lavapipe if there is one, the Windows build under Wine, and the kernels through
# Direct3D's and AMD's compilers.
test-platforms: setup
	@old=$$(go run ./cmd/demo devices | sed -n 's/^\(llvmpipe ([^)]*)\).*Mesa 2[0-4]\..*/\1/p' | head -n 1); \
	[ -z "$$old" ] || PKGPU_TEST_DEVICE="$$old" $(TEST) -v -run TestLongLoops ./device
	.ci/wine
	.ci/compilers

# The suite, with its long sweeps, on the best adapter.
test-gpu:
	go run ./cmd/demo setup
	$(TEST) ./...
	PKGPU_TEST_ARITH=portable $(TEST) ./...

setup:
	@echo "Installing wgpu-native, SwiftShader and lavapipe into the user's cache, if they are missing."
	go run ./cmd/demo setup --software

race: setup
	PKGPU_TEST_DEVICE=llvmpipe $(TEST) -race -run 'Concurrent|Faults|Cancel|Auto|Callers|Signers|Answered|Progress|Report|AtClose|AHang|TwoHelpers' \
		./internal/run/engine ./internal/call ./internal/gpu/... ./device ./rsa ./cmd/demo

lint:
	go build ./...
	go vet -tags browser ./...
	go run $(GOLANGCI_LINT) run --build-tags browser ./...
	GOOS=js GOARCH=wasm go vet $(IN_BROWSER)
	go run -exec 'env GOOS=js GOARCH=wasm' $(GOLANGCI_LINT) run $(IN_BROWSER)
	npx --yes --package $(TYPESCRIPT) tsc --project cmd/web

api:
	.ci/api

cross:
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build ./... || exit; done; done
	CGO_ENABLED=0 go build -tags pkgpu_nogpu ./...
	GOOS=js GOARCH=wasm go build -tags pkgpu_nogpu ./device
	! go list -deps -tags pkgpu_nogpu ./cmd/demo | grep purego

generated:
	go generate ./...
	git diff --exit-code -- testvectors
