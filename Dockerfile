# The builder needs Go and a C compiler for the target's architecture (amd64 or
# arm64). Nothing of it but busybox and the CA certificates reaches the image.
ARG BUILDER=golang:1.26.8-bookworm

FROM ${BUILDER} AS modules
RUN test -x /bin/busybox || { apt-get update && apt-get install -y --no-install-recommends busybox-static; }
# GitLab runs its scripts in the image, so it needs sh and grep.
RUN mkdir -p /image/bin /image/etc/ssl/certs /image/repo /image/tmp \
 && chmod 1777 /image/tmp \
 && cp /bin/busybox /image/bin/ \
 && for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "/image/bin/$applet"; done \
 && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ \
 && echo 'root:x:0:0:root:/tmp:/bin/sh' > /image/etc/passwd \
 && echo 'root:x:0:' > /image/etc/group
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

# Compiling the dependencies takes minutes. This list changes only with the
# imports, so the layer that compiles them outlives ordinary edits.
FROM modules AS imports
COPY . .
RUN go list -deps -f '{{with .Module}}{{if not .Main}}{{$.ImportPath}}{{end}}{{end}}' ./cmd/mcp-review > /imports \
 && sort -o /imports /imports

FROM modules AS build
COPY ci/release/compile ci/release/
COPY --from=imports /imports /imports
RUN xargs ci/release/compile dependencies < /imports
COPY . .
ARG VERSION=dev
RUN ci/release/compile "$VERSION" -o /image/bin/mcp-review ./cmd/mcp-review

FROM scratch
ARG VERSION=dev
ARG REVISION
ARG SOURCE
LABEL org.opencontainers.image.title="mcp-review" \
      org.opencontainers.image.description="Reviews a range of commits, with no pull request needed" \
      org.opencontainers.image.version="$VERSION" \
      org.opencontainers.image.revision="$REVISION" \
      org.opencontainers.image.source="$SOURCE"
COPY --from=build /image/ /
# GitHub mounts HOME from the runner, where a cache would be left behind, owned by root.
ENV PATH=/bin XDG_CACHE_HOME=/tmp/cache XDG_STATE_HOME=/tmp/state
# There is no USER because GitHub needs root in a container action. Any --user works.
WORKDIR /repo
ENTRYPOINT ["/bin/mcp-review"]
