GOLANGCI_LINT ?= golangci-lint
WORKFLOWCHECK := go.temporal.io/sdk/contrib/tools/workflowcheck@v0.6.0

.PHONY: build run demo test lint bench eval live clean

# build: writes the programs to bin/
build:
	@test -x bin/superagent || echo "The first build compiles a Temporal server and takes about five minutes. Later ones take seconds."
	go build -ldflags '-s -w' -o bin/ ./cmd/...

# run: starts everything in one process. REPO=path gives it a repository; CONFIG=file, settings.
run: build
	@bin/superagent serve $(if $(CONFIG),--config "$(CONFIG)") $(if $(REPO),--repo "$(REPO)")

# demo: plays one request from Slack to a merged pull request, offline unless a model is set.
demo: build
	@bin/superagent-lab demo $(if $(CONFIG),--config "$(CONFIG)")

# test: needs no key, network service or other install. The stories mostly wait, so several run at once.
test:
	go test -timeout 30m -parallel 6 ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	go run $(WORKFLOWCHECK) -test=false ./workflows/...

# bench: measures the server on a scripted model, in about 15 minutes. ARGS='latency idle' picks scenarios.
bench: build
	@bin/superagent-lab bench $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

# eval: scores the model that is set as the Router. ARGS='--set tune' leaves out the held third.
eval: build
	@bin/superagent-lab eval $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

# live: takes a request and a context overflow through the models that are set.
live: build
	@bin/superagent-lab live $(if $(CONFIG),--config "$(CONFIG)") $(ARGS)

clean:
	rm -rf bin
