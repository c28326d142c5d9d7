# Groundwire with PostgreSQL and its own search engine. See docs/deployment.md.
name: groundwire

services:
  groundwire:
    build: .
    init: true
    restart: unless-stopped
    read_only: true
    ports:
      - "127.0.0.1:7860:7860"
    env_file: .env
    environment:
      GROUNDWIRE_ALLOWED_HOSTS: ${GROUNDWIRE_ALLOWED_HOSTS:-localhost}
      GROUNDWIRE_DATA_DIR: /var/lib/groundwire
      GROUNDWIRE_DATABASE_URL: postgresql://groundwire:${POSTGRES_PASSWORD:-}@postgres/groundwire
      GROUNDWIRE_SEARCH: ${GROUNDWIRE_SEARCH:-searxng,ddgs}
      NO_PROXY: searxng,${NO_PROXY:-}
      SEARXNG_URL: http://searxng:8080
    tmpfs:
      - /tmp
    volumes:
      - data:/var/lib/groundwire
    depends_on:
      postgres:
        condition: service_healthy
      searxng:
        condition: service_started

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: groundwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password of letters and digits in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first-time setup answers on its socket before the real server is up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "groundwire"]
      interval: 5s
      retries: 12

  searxng:
    # Not pinned: its scrapers stop working as the engines change.
    image: searxng/searxng:latest
    restart: unless-stopped
    volumes:
      - ./searxng.yml:/etc/searxng/settings.yml:ro

volumes:
  data:
  postgres:
