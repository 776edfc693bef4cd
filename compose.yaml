# A team's Webhound. docs/teams.md says what goes in .env.
name: webhound

x-webhound: &webhound
  build: .
  init: true
  restart: unless-stopped
  # A drain takes up to 30 seconds.
  stop_grace_period: 45s
  env_file: .env
  depends_on:
    postgres:
      condition: service_healthy
    searxng:
      condition: service_started

x-settings: &settings
  DATABASE_URL: postgres://webhound:${POSTGRES_PASSWORD:?Set it in .env}@postgres/webhound
  SEARXNG_URL: http://searxng:8080

services:
  server:
    <<: *webhound
    environment:
      <<: *settings
      WEBHOUND_SLOTS: "0"
      # A proxy on this machine arrives from the address of Docker's own network.
      WEBHOUND_TRUSTED_PROXIES: ${WEBHOUND_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    ports:
      - 127.0.0.1:4680:4680

  worker:
    <<: *webhound
    command: [worker, --listen]
    environment: *settings
    deploy:
      replicas: 2

  postgres:
    image: docker.io/pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: webhound
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, which the temporary server of the first start does not answer.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=webhound]
      interval: 2s
      retries: 30

  searxng:
    image: docker.io/searxng/searxng
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?Set it in .env}
      FORCE_OWNERSHIP: "false"
    volumes:
      - ./searxng/settings.yml:/etc/searxng/settings.yml:ro

volumes:
  database:
