GOLANGCI_LINT ?= golangci-lint

.PHONY: build test e2e lint

build:
	CGO_ENABLED=0 go build -trimpath -o bin/topicgate ./cmd/topicgate

test:
	go test -race ./...

# Needs Java 17, Maven and a C compiler; it fetches and caches the rest.
e2e:
	cd test/e2e && go test -race -count=1 -timeout 18m ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd test/e2e && go vet -race ./... && $(GOLANGCI_LINT) run ./...
