# The production layout on one host. docs/guides/deployment.md says how to start it.
name: superagent

x-superagent: &superagent
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *superagent
  # Your own SUPERAGENT_ variables: the model, Slack and GitHub.
  env_file: [{path: superagent.env, required: false}]
  environment:
    SUPERAGENT_DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?write it in .env}@postgres:5432/superagent
    SUPERAGENT_TEMPORAL_ADDRESS: temporal:7233
    SUPERAGENT_TEMPORAL_NAMESPACE: superagent
    SUPERAGENT_TEMPORAL_UI_URL: ${TEMPORAL_UI_URL:-http://localhost:8233}
    SUPERAGENT_HTTP_ADDR: 0.0.0.0:8080
    SUPERAGENT_HTTP_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:8080}
    SUPERAGENT_HTTP_TOKEN: ${API_TOKEN:?write it in .env}
    SUPERAGENT_HTTP_METRICS_TOKEN: ${METRICS_TOKEN:-}
    SUPERAGENT_GATEWAY_ADDR: 0.0.0.0:7443
    SUPERAGENT_GATEWAY_PUBLIC_ADDR: ${GATEWAY_ADDR:-server:7443}
    SUPERAGENT_LOG_FORMAT: json
  networks: [backend]
  depends_on:
    temporal-namespace: {condition: service_completed_successfully}

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  entrypoint: [sh, -ec]
  restart: on-failure
  networks: [backend]

services:
  server:
    <<: *server
    command: [superagent, serve, --role, "intake,console,agents,llm,gateway"]
    ports: ["127.0.0.1:8080:8080", "${GATEWAY_BIND:-127.0.0.1}:7443:7443"]
    # Its data folder has the secret that opens a model key saved in the console.
    volumes: ["server:/home/superagent"]
    networks: [backend, machines]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/readyz"]
      interval: 5s
      start_period: 1m

  watchdog:
    <<: *server
    command: [superagent, serve, --role, watchdog]
    volumes: ["watchdog:/home/superagent"]

  # Joins the shared machine once, so that the machine itself never holds the server's settings.
  enrol:
    <<: *server
    restart: on-failure
    # So that the token is root's alone.
    user: "0"
    working_dir: /tmp
    command:
      - sh
      - -ec
      - |
        export SUPERAGENT_MACHINE_DATA_DIR=/enrolment/private
        test ! -e /enrolment/private/membership.json || exit 0
        code=$$(superagent machine add shared --shared || superagent machine rotate shared)
        superagent-machine join "$$(echo "$$code" | tail -n 1)"
    volumes: ["enrolment:/enrolment"]
    depends_on:
      server: {condition: service_healthy}

  # The container is this machine's sandbox. Its network has the server, and not Temporal or PostgreSQL.
  # It has no git credentials. To lend it some, write SUPERAGENT_MACHINES_LEND_GIT=shared in superagent.env.
  machine:
    <<: *superagent
    # It starts as root only to open the token. The worker and its commands run as 10001, with no capability.
    user: "0"
    cap_add: [SETUID, SETGID, KILL]
    working_dir: /
    command: [superagent-shared-machine, /enrolment/private/membership.json]
    environment:
      HOME: /home/superagent
      SUPERAGENT_MACHINE_MODE: open
      SUPERAGENT_MACHINE_ALLOW: ${MACHINE_ALLOW:-operator}
    volumes: ["machine:/home/superagent", "enrolment:/enrolment:ro"]
    networks: [machines]
    depends_on:
      enrol: {condition: service_completed_successfully}

  postgres:
    image: postgres:17.6
    restart: unless-stopped
    environment:
      POSTGRES_DB: superagent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?write it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [backend]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 5s
      start_period: 1m

  temporal-schema:
    <<: *temporal-tools
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: postgres
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?write it in .env}
    command:
      - |
        for pair in temporal:temporal temporal_visibility:visibility; do
          export SQL_DATABASE=$${pair%:*}
          temporal-sql-tool create
          temporal-sql-tool setup-schema --version 0.0
          temporal-sql-tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$${pair#*:}/versioned"
        done
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: postgres
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?write it in .env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yml
    volumes: ["./deploy/temporal.yml:/etc/temporal/tuning.yml:ro"]
    networks: [backend]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}

  temporal-namespace:
    <<: *temporal-tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    # These commands ignore TEMPORAL_NAMESPACE.
    command:
      - |
        temporal operator namespace describe --namespace superagent ||
          temporal operator namespace create --namespace superagent --retention 168h
    depends_on: [temporal]

  # It has no sign-in, so it starts only with --profile ui, and is published on loopback only.
  temporal-ui:
    profiles: [ui]
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: superagent
    ports: ["127.0.0.1:8233:8080"]
    networks: [backend]
    depends_on: [temporal]

networks:
  backend:
  machines:

volumes:
  enrolment:
  machine:
  postgres:
  server:
  watchdog:
