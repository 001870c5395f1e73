# From the repository's root: docker build -f deploy/Dockerfile -t hexshard .

FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# A release build makes the pages with npm, and embeds them.
COPY --from=node /usr/local/bin/ /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/ /usr/local/lib/node_modules/
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# An empty volume takes its owner from the folder that it is mounted on.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 /data /assets
COPY --from=build /source/target/release/hexshard /usr/local/bin/hexshard
USER 10001:10001
WORKDIR /data
VOLUME /data
# UDP is for WebTransport.
EXPOSE 7700/tcp 7700/udp
ENV HEXSHARD_DATA=/data
ENV HEXSHARD_LISTEN=0.0.0.0:7700
ENV HEXSHARD_ADVERTISE=http://localhost:7700
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["hexshard", "health"]
ENTRYPOINT ["hexshard"]
CMD ["serve"]
