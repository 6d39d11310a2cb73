# docker compose up
# With a GPU: docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
name: mctn

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Docker keeps logs without limit unless it is told not to.
  logging:
    driver: json-file
    options: {max-size: 50m, max-file: "3"}

services:
  mctn:
    <<: *confined
    build: {context: ., target: cpu}
    image: mctn:cpu
    pull_policy: build
    ports: ["127.0.0.1:${MCTN_PORT:-8000}:8000"]
    # Each is passed on from the shell or from .env, if it is set there. A blank key fails the start.
    environment:
      - MCTN_API_KEY
      - MCTN_MODEL
      - MCTN_DEVICE
      - MCTN_WORKERS
      - MCTN_THREADS
      - MCTN_LOG_LEVEL
      - MCTN_MAX_BODY_BYTES
      - MCTN_MAX_TRANSCRIPT_BYTES
      - MCTN_MAX_ITEMS
      - MCTN_MAX_CHARACTERS
      - MCTN_MAX_BYTES_IN_FLIGHT
      - MCTN_MAX_QUEUE_SECONDS
      - MCTN_MAX_LONG_QUEUE_SECONDS
      - MCTN_CLIENT_TIMEOUT
      - MCTN_DRAIN_SECONDS
      - MCTN_SHUTDOWN_TIMEOUT
    init: true
    read_only: true
    tmpfs: ["/tmp:size=64m,mode=1777"]
    mem_limit: ${MEMORY_LIMIT:-2g}
    # Longer than MCTN_SHUTDOWN_TIMEOUT, so that accepted work is finished, not killed.
    stop_grace_period: 130s

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --storage.tsdb.retention.size=2GB
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro,z
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.3.1
    depends_on: [prometheus]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      # No account exists, so there is no password. Visitors can look, and change nothing.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/mctn.json
      # Grafana calls home in each of these ways by default.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro,z
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro,z
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro,z

volumes:
  prometheus:
