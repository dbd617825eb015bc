FROM golang:1.26.8-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN --mount=type=cache,target=/root/.cache/go-build CGO_ENABLED=0 GOFLAGS=-trimpath make install PREFIX=/out VERSION="$VERSION"
# The script needs a worker that may be run and not read.
RUN chmod 711 /out/bin/superagent-machine && install -m 755 deploy/superagent-shared-machine /out/bin/

# Not from scratch, since a machine needs a shell and git. Add your tasks' tools in an image built on this one.
FROM debian:13.1-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home superagent
COPY --from=build /out/bin/ /usr/local/bin/
USER 10001
WORKDIR /home/superagent
EXPOSE 8080 7443
CMD ["superagent", "serve"]
