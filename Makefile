GOLANGCI_LINT ?= golangci-lint
WORKFLOWCHECK := go.temporal.io/sdk/contrib/tools/workflowcheck@v0.6.0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X superagent/internal/version.release=$(VERSION)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
RELEASE_BUILD ?= CGO_ENABLED=0 go build -trimpath
GZIP_LEVEL ?= 6
BIN ?= bin
# These leave out what the embedded Temporal server never uses: a part of Google's storage client, and Kubernetes' client.
TAGS := disable_grpc_modules,release
SERVER := -tags $(TAGS) -ldflags '$(LDFLAGS)' ./cmd/superagent
# The machine worker mostly waits and goes on laptops, so it is built for size: under 30 MB.
MACHINE := -tags grpcnotrace -gcflags 'go.temporal.io/...=-l' -gcflags 'github.com/...=-l' \
	-ldflags '$(LDFLAGS) -funcalign=4' ./cmd/superagent-machine

.PHONY: build install dist run demo test lint bench eval live clean

# build: writes the programs to bin/
build:
	@test -x "$(BIN)/superagent" || echo "The first build compiles a Temporal server and takes about five minutes. Later ones take seconds."
	go build -o "$(BIN)/" $(SERVER) ./cmd/superagent-lab
	go build -o "$(BIN)/" $(MACHINE)

# install: puts the server and the machine worker in PREFIX/bin.
install:
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	go build -o "$(DESTDIR)$(PREFIX)/bin/" $(SERVER)
	go build -o "$(DESTDIR)$(PREFIX)/bin/" $(MACHINE)

# dist: writes an archive for each of PLATFORMS, and their checksums, to DIST. Each platform is a first build.
# Its programs stay in BIN/OS_ARCH, so they are linked again only when they have changed.
dist:
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=superagent_$(VERSION)_$${os}_$$arch; dir="$(DIST)/$$name"; \
		echo "$$dir.tar.gz"; rm -rf "$$dir"; mkdir -p "$$dir"; bin="$(BIN)/$${os}_$$arch"; \
		GOOS=$$os GOARCH=$$arch $(RELEASE_BUILD) -o "$$bin/" $(SERVER); \
		GOOS=$$os GOARCH=$$arch $(RELEASE_BUILD) -o "$$bin/" $(MACHINE); \
		cp -R "$$bin/superagent" "$$bin/superagent-machine" README.md CHANGELOG.md docs deploy "$$dir"; \
		tar -cf "$$dir.tar" -C "$(DIST)" "$$name"; gzip -f -$(GZIP_LEVEL) "$$dir.tar"; rm -r "$$dir"; \
	done
	@cd "$(DIST)" && $$(command -v sha256sum || echo shasum -a 256) superagent_$(VERSION)_*.tar.gz > SHA256SUMS

# run: starts everything in one process. REPO=path gives it a repository; CONFIG=file, settings.
run: build
	@bin/superagent serve $(if $(CONFIG),--config "$(CONFIG)") $(if $(REPO),--repo "$(REPO)")

# demo: plays one request from Slack to a merged pull request, offline unless a model is set.
demo: build
	@bin/superagent-lab demo $(if $(CONFIG),--config "$(CONFIG)")

# test: needs no key, network service or other install. The stories often wait, so they go first, several at once.
# Vetting is left to lint.
test:
	GOGC=400 go test -tags $(TAGS) -vet=off -timeout 30m -parallel 8 ./internal/testing/stories ./...

.PHONY: test-race test-cluster chaos chaos-short chaos-guards fuzz

# test-race: make test under the race detector, which is several times slower.
test-race:
	go test -tags $(TAGS) -race -timeout 60m -parallel 3 ./...

# test-cluster: on two replicas, the stories that replicas or PostgreSQL can change.
# It needs the Temporal CLI, and a server's URL in SUPERAGENT_TEST_POSTGRES.
# The test cache does not see the variable, and would answer with the result of make test.
CLUSTER_STORIES := replicas outages temporal gateway slack github_poll schedules members retention watchdog_checks watchdog_outages
test-cluster:
	cd internal/testing/stories && SUPERAGENT_TEST_CLUSTER=1 go test -tags $(TAGS) -vet=off -count 1 -timeout 30m \
		-parallel 6 -run "^($$(sed -n 's/^func \(Test[A-Za-z]*\)(.*/\1/p' $(CLUSTER_STORIES:=_test.go) | paste -sd '|' -))$$"

# chaos: the fault campaign. It needs the Temporal CLI and, without ARGS=--sqlite, PostgreSQL's server programs.
SEED ?= 1
chaos: build
	bin/superagent-lab chaos --seed $(SEED) $(ARGS)

chaos-short: build
	bin/superagent-lab chaos --seed $(SEED) $(ARGS) --short

# chaos-guards: shows that the campaign fails without each of these.
GUARDS ?= refusal keys lookback journal adoption
chaos-guards: build
	for guard in $(GUARDS); do bin/superagent-lab chaos --seed $(SEED) $(ARGS) --short --without $$guard || exit; done

# fuzz: runs every fuzz target in turn.
FUZZTIME ?= 30s
fuzz:
	grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z]+' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "$$(dirname $$file)" || exit; done

lint:
	go vet -tags $(TAGS) ./...
	$(GOLANGCI_LINT) run --build-tags $(TAGS) ./...
	go run $(WORKFLOWCHECK) -test=false ./workflows/...

# bench: measures the server on a scripted model, in about 20 minutes. ARGS='latency idle' picks scenarios.
bench: build
	@bin/superagent-lab bench $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

# eval: scores the model that is set as the Router. ARGS='--set tune' leaves out the held third.
eval: build
	@bin/superagent-lab eval $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

# live: takes a request and a context overflow through the models that are set.
live: build
	@bin/superagent-lab live $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

clean:
	rm -rf bin dist
