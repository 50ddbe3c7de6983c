# Put a password into .env first:  echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
# Then `docker compose up -d`; `docker compose logs web` shows the first sign-in link.
# docs/operations.md lists the other variables that .env may hold.
name: raterlab

x-raterlab: &raterlab
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  # Whichever process starts first migrates the database and makes the site's secret; the others wait.
  environment:
    DATABASE_URL: postgres://raterlab@postgres:5432/raterlab
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random password}
    REDIS_URL: redis://redis:6379/0
    RATERLAB_DATA: /data
    RATERLAB_URL: ${RATERLAB_URL:-http://localhost:8000}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *raterlab
    command: raterlab serve --host 0.0.0.0 --port 8000 --processes ${WEB_PROCESSES:-2}
    ports:
      # Loopback only: a TLS proxy on this machine faces the network.
      - ${WEB_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *health
      test: python -c "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"

  worker:
    <<: *raterlab
    command: raterlab worker --processes ${WORKER_PROCESSES:-2} --alive-file worker.alive
    # Where cores are short, raters come first. A process's niceness does not reach beyond its container.
    cpu_shares: 128
    healthcheck:
      <<: *health
      test: find worker.alive -mmin -1 | grep -q .

  scheduler:
    <<: *raterlab
    command: raterlab scheduler --alive-file scheduler.alive
    healthcheck:
      <<: *health
      test: find scheduler.alive -mmin -1 | grep -q .

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c max_connections=200
    shm_size: 256m
    environment:
      POSTGRES_USER: raterlab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, on which the server that only sets up a new database does not listen.
      test: pg_isready --host 127.0.0.1 --username raterlab

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing in Redis needs to be kept: the database knows every job.
    command: redis-server --save ""
    healthcheck:
      <<: *health
      test: redis-cli ping

volumes:
  data:
  database:
