# Build with `make image`, which stamps the version.
ARG BUILD_IMAGE=golang:1.26
ARG BASE_IMAGE=scratch

# Go cross-compiles, so no platform needs an emulator.
FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
ARG COMMIT
RUN stamp=github.com/topicgate/topicgate/internal/buildinfo && \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X $stamp.version=$VERSION -X $stamp.commit=$COMMIT" -o /topicgate ./cmd/topicgate

FROM $BASE_IMAGE
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /topicgate /topicgate
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/topicgate", "wait", "--timeout", "3s"]
ENTRYPOINT ["/topicgate"]
CMD ["serve"]
