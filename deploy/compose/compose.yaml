# Two api processes and two nodes on PostgreSQL and Redis, behind nginx at http://localhost:8080/game/.
# WebTransport goes past nginx, to a UDP port for each node. docs/operations.md says how to start it.
name: hexshard

x-hexshard: &hexshard
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  # Longer than drain_timeout.
  stop_grace_period: 40s

x-node: &node
  <<: *hexshard
  command: [node]
  depends_on:
    api: { condition: service_healthy }

x-node-environment: &node-environment
  HEXSHARD_URL: http://api:7700
  HEXSHARD_SERVER_KEY: ${SERVER_KEY:?put it in .env}

services:
  api:
    <<: *hexshard
    command: [api]
    deploy:
      replicas: 2
    environment:
      HEXSHARD_ADMIN_KEY: ${ADMIN_KEY:?put it in .env}
      HEXSHARD_SERVER_KEY: ${SERVER_KEY:?put it in .env}
      HEXSHARD_DATABASE: postgres://hexshard:${DATABASE_PASSWORD:?put it in .env}@postgres/hexshard
      HEXSHARD_REDIS: redis://redis
      HEXSHARD_ASSETS: /assets
      HEXSHARD_TRUSTED_PROXIES: 172.29.77.2
    volumes:
      - assets:/assets
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  alpha:
    <<: *node
    environment:
      <<: *node-environment
      HEXSHARD_NAME: alpha
      HEXSHARD_ADVERTISE: ${PUBLIC_URL:-http://localhost:8080}/game/nodes/alpha
      HEXSHARD_ADVERTISE_LINKS: http://alpha:7700
      HEXSHARD_ADVERTISE_UDP: ${PUBLIC_UDP_HOST:-127.0.0.1}:7701
    ports:
      - ${PUBLISH_UDP_HOST:-127.0.0.1}:7701:7700/udp

  beta:
    <<: *node
    environment:
      <<: *node-environment
      HEXSHARD_NAME: beta
      HEXSHARD_ADVERTISE: ${PUBLIC_URL:-http://localhost:8080}/game/nodes/beta
      HEXSHARD_ADVERTISE_LINKS: http://beta:7700
      HEXSHARD_ADVERTISE_UDP: ${PUBLIC_UDP_HOST:-127.0.0.1}:7702
    ports:
      - ${PUBLISH_UDP_HOST:-127.0.0.1}:7702:7700/udp

  nginx:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - ./site.conf:/etc/nginx/conf.d/default.conf:ro
      - ../nginx/routes.conf:/etc/nginx/hexshard/routes.conf:ro
    networks:
      default: { ipv4_address: 172.29.77.2 }
    depends_on:
      # nginx looks the api processes up only when it starts.
      api: { condition: service_healthy, restart: true }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hexshard
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hexshard]
      interval: 2s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # The live store refills itself, so nothing is saved.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

networks:
  default:
    ipam:
      config:
        # The range leaves out nginx's address, which control trusts.
        - { subnet: 172.29.77.0/24, ip_range: 172.29.77.128/25 }

volumes:
  assets:
  database:
