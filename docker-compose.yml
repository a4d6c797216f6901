# A team's server. Set POSTGRES_PASSWORD in .env, then `docker compose up -d`.
# docs/deploying.md has the rest.
name: scenesift

x-logging: &logging
  driver: local

x-scenesift: &scenesift
  build: .
  # An import's files are read only by workers with the importer's host name. All see /photos.
  hostname: scenesift
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  environment:
    SCENESIFT_DATABASE_URL: postgresql://scenesift@db:5432/scenesift
    # Kept out of the URL, so that it needs no escaping there.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    SCENESIFT_LOG_FORMAT: json
    # Only the proxy reaches the API from a private address, and it names the real client.
    FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # These are passed on from .env if they are set there.
    SCENESIFT_STORAGE_URL:
    SCENESIFT_DETECTOR_FEATURES:
    SCENESIFT_CLOSER_LOOK_PHOTOS:
    SCENESIFT_TILES:
    SCENESIFT_TILES_ATTRIBUTION:
    SCENESIFT_METRICS_TOKEN:
    AWS_ENDPOINT_URL:
    AWS_DEFAULT_REGION:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
  volumes:
    - data:/data
    - cache:/cache
    - ${BACKUPS_FOLDER:-backups}:/backups
    - ${PHOTOS_FOLDER:-photos}:/photos:ro
  depends_on:
    setup:
      condition: service_completed_successfully

services:
  db:
    image: postgres:17-bookworm
    restart: unless-stopped
    logging: *logging
    # A worker holds about 12 connections, and an API process up to 45.
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB]
    shm_size: 512mb
    environment:
      POSTGRES_USER: scenesift
      POSTGRES_DB: scenesift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --data-checksums
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first creates the database listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, scenesift]
      interval: 5s
      retries: 24

  # Migrates the database and fetches the model, once, before anything else starts.
  setup:
    <<: *scenesift
    command: [scenesift, prepare]
    restart: "no"
    depends_on:
      db:
        condition: service_healthy

  api:
    <<: *scenesift
    command: [scenesift, serve, --no-worker, --host, 0.0.0.0, --port, "8000"]
    ports:
      # Plain HTTP, so for this machine alone. With API_PORT empty, each copy gets a free port.
      - 127.0.0.1:${API_PORT-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/api/v1/health")
      interval: 10s
      timeout: 10s
      start_period: 5m

  worker:
    <<: *scenesift
    command: [scenesift, worker, --heartbeat, /tmp/heartbeat]
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
      interval: 10s
      start_period: 1m

  https:
    profiles: [https]
    image: caddy:2
    restart: unless-stopped
    logging: *logging
    environment:
      HTTPS_NAME: ${HTTPS_NAME:-localhost}
      HTTPS_ISSUER: ${HTTPS_ISSUER:-internal}
    ports:
      - 80:80
      - 443:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      api:
        condition: service_healthy

volumes:
  database:
  data:
  cache:
  backups:
  photos:
  certificates:
