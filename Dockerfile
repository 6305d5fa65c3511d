# Either of the first stages can be replaced by a folder, with --build-context NAME=FOLDER. A release gives its own
# binaries that way; nothing is then run during the build, so one machine builds both architectures.

FROM oven/bun:1.5.0 AS build
WORKDIR /source
COPY . .
RUN bun install --frozen-lockfile --production --ignore-scripts && bun run ./build.ts

# One file for each architecture: amd64, arm64.
FROM scratch AS binaries
ARG TARGETARCH
COPY --from=build /source/dist/zabbix-ai-cli-mcp /${TARGETARCH:-amd64}

# Debian 12 with CA certificates.
FROM buildpack-deps:bookworm-curl AS system

FROM scratch
ARG TARGETARCH
COPY --from=system /usr/lib/*-linux-gnu/libc.so.6 /usr/lib/*-linux-gnu/libm.so.6 /usr/lib/*-linux-gnu/libdl.so.2 \
  /usr/lib/*-linux-gnu/libpthread.so.0 /usr/lib/*-linux-gnu/ld-linux-* /lib/
# Where an x64 program looks for its loader.
COPY --from=system /usr/lib/*-linux-gnu/ld-linux-* /lib64/
COPY --from=system /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# An empty folder, so that a new volume belongs to the user.
COPY --from=system --chown=65532:65532 /srv /state
COPY --from=binaries --chmod=755 /${TARGETARCH:-amd64} /usr/local/bin/zabbix-ai-cli-mcp
COPY --chmod=644 LICENSE /

LABEL org.opencontainers.image.title="zabbix-ai-cli-mcp" org.opencontainers.image.licenses="MIT"
ENV PATH=/usr/local/bin \
  ZABBIX_AI_CLI_MCP_CONFIG_DIR=/config \
  ZABBIX_AI_CLI_MCP_STATE_DIR=/state \
  ZABBIX_AI_CLI_MCP_INTROSPECTION=1
USER 65532:65532
VOLUME /state
ENTRYPOINT ["/usr/local/bin/zabbix-ai-cli-mcp"]
CMD ["mcp"]
