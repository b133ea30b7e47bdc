GOLANGCI_LINT ?= golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
COMMIT ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
IMAGE ?= topicgate:$(VERSION)
IMAGE_BUILDER ?= docker

buildinfo := github.com/topicgate/topicgate/internal/buildinfo
stamps = -X $(buildinfo).version=$(VERSION) -X $(buildinfo).commit=$(COMMIT)
sha256sum = $(shell command -v sha256sum || echo shasum -a 256)

kubernetes_version := 1.34.3
kubernetes := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/topicgate-ci/kubernetes-$(kubernetes_version)

.PHONY: build dist image deploy-test test e2e bench lint

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(stamps)' -o bin/topicgate ./cmd/topicgate

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=topicgate-$(VERSION)-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '-s -w $(stamps)' -o dist/$$name/topicgate ./cmd/topicgate; \
		cp -R $(wildcard README* LICENSE*) configs docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(sha256sum) *.tar.gz > SHA256SUMS

# buildah's default format has no health check, and its release 1.28 leaves BUILDPLATFORM empty.
flags_for_buildah = --format docker --build-arg BUILDPLATFORM=linux/$(shell buildah info --format '{{.host.arch}}')

image:
	$(IMAGE_BUILDER) build $(flags_for_$(IMAGE_BUILDER)) --build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) $(IMAGE_FLAGS) -t $(IMAGE) .

# Needs Linux, root, buildah and micromamba; it fetches and caches the rest.
deploy-test: $(kubernetes)/bin/kube-apiserver
	PATH="$(kubernetes)/bin:$$PATH" go test -tags deploy -count=1 -timeout 15m ./test/deploy

$(kubernetes)/bin/kube-apiserver:
	micromamba create -q -y -p $(kubernetes) -c conda-forge etcd kubernetes-server=$(kubernetes_version) kubernetes-client=$(kubernetes_version)

test:
	go test -race ./...

# What e2e repeats on Kafka 3. For all of it, set E2E_KAFKA_VERSION=3.9.1.
KAFKA3_TESTS = TestNo.*Creates|TestGoingDirect|TestRefusals|TestListings|TestMilvusWorks|TestProvision

# Needs Java 17, Maven, Python 3 with venv and a C compiler; it fetches and caches the rest.
e2e:
	cd test/e2e && go test -race -count=1 -timeout 18m ./...
	cd test/e2e && E2E_KAFKA_VERSION=3.9.1 go test -race -count=1 -run '$(KAFKA3_TESTS)' .

# Needs Linux, HAProxy and what e2e needs. For options: go run ./test/bench -help
bench: build
	go run ./test/bench $(BENCH_FLAGS)
	cd test/e2e && E2E_TOPICGATE=$(CURDIR)/bin/topicgate go test -run '^$$' -bench . -benchtime 11x .

lint:
	go vet -tags deploy ./...
	$(GOLANGCI_LINT) run ./...
	cd test/e2e && go vet -race ./... && $(GOLANGCI_LINT) run ./...
