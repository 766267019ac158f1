# Alfred with the demo shop and its monitoring, on one machine. Every port is on loopback only.
#   docker compose up --build --scale extractor=3
name: alfred

x-environment: &environment
  ALFRED_KAFKA: kafka:19092
  ALFRED_DATABASE_URL: postgresql://alfred:${POSTGRES_PASSWORD:-alfred}@postgres/alfred
  ALFRED_CONFIG: /config/alfred.yaml
  ALFRED_OTLP_ENDPOINT: http://jaeger:4318
  ALFRED_LLM: ${ALFRED_LLM:-none}
  ALFRED_LLM_MODEL: ${ALFRED_LLM_MODEL:-}
  ALFRED_LLM_BASE_URL: ${ALFRED_LLM_BASE_URL:-}
  SHOP_URL: http://shop:8900

x-model-environment: &model-environment
  <<: *environment
  ALFRED_LLM_API_KEY: ${ALFRED_LLM_API_KEY:-}

x-service: &service
  environment: *environment
  # For all services: the variables that the profiles name as ${NAME}, and more ALFRED_* settings.
  env_file: [{path: alfred.env, required: false}]
  volumes: ["${ALFRED_CONFIG_FOLDER:-./examples}:/config:ro"]
  depends_on:
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 70s

services:
  operator:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: operator}}
    environment: *model-environment

  extractor:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: extractor}}
    environment: *model-environment

  mapper:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: mapper}}
    environment: *model-environment

  reviewer:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: reviewer}}

  executor:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: executor}}
    # The APIs' credentials reach this service alone.
    env_file: [{path: alfred.env, required: false}, {path: executor.env, required: false}]
    environment:
      <<: *environment
      SHOP_TOKEN: ${SHOP_TOKEN:-demo}

  gateway:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: gateway}}
    # To scale it, set GATEWAY_PORTS to a range such as 8080-8083.
    ports: ["127.0.0.1:${GATEWAY_PORTS:-8080}:8080"]

  intake:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile, args: {SERVICE: intake}}
    # The mailboxes' passwords reach this service alone. A watched folder may lie under /config.
    env_file: [{path: alfred.env, required: false}, {path: intake.env, required: false}]

  shop:
    build: {context: ., dockerfile: deploy/shop.Dockerfile}
    environment:
      SHOP_TOKEN: ${SHOP_TOKEN:-demo}
    volumes: ["shop:/data"]
    ports: ["127.0.0.1:8900:8900"]
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    ports: ["127.0.0.1:9092:9092"]
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/19092"]
      interval: 3s
      retries: 40
    restart: unless-stopped

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: alfred
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-alfred}
    # Not published: whoever holds this password may approve. Use `docker compose exec operator alfred`.
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, alfred]
      interval: 3s
      retries: 40
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  jaeger:
    image: jaegertracing/jaeger:2.10.0
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0
    ports: ["127.0.0.1:16686:16686"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    # There is no account, so there is no default password. Visitors can only look.
    environment:
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/overview.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  kafka:
  postgres:
  prometheus:
  shop:
