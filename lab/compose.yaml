# The lab on Zabbix's official images. compose.ts sets the variables and writes the .env files.
x-database: &database
  DB_SERVER_HOST: database
  POSTGRES_DB: zabbix
  POSTGRES_USER: zabbix
  POSTGRES_PASSWORD: zabbix

services:
  database:
    image: postgres:15-alpine
    command: postgres -c fsync=off -c synchronous_commit=off -c jit=off
    shm_size: 512m
    environment: *database

  server:
    image: zabbix/zabbix-server-pgsql:alpine-${ZABBIX_VERSION:-7.0}-latest
    depends_on: [database]
    environment: *database
    env_file: ${LAB_FOLDER:?}/server.env
    ports: ["127.0.0.1:${LAB_TRAPPER_PORT:?}:10051"]
    volumes: ["${LAB_FOLDER:?}/alertscripts:/usr/lib/zabbix/alertscripts:ro"]

  proxy:
    image: zabbix/zabbix-proxy-sqlite3:alpine-${ZABBIX_VERSION:-7.0}-latest
    profiles: [on-request]
    env_file: ${LAB_FOLDER:?}/proxy.env
    environment:
      ZBX_SERVER_HOST: server
      ZBX_CONFIGFREQUENCY: 2
      ZBX_PROXYCONFIGFREQUENCY: 2
    ports: ["127.0.0.2:${LAB_TRAPPER_PORT:?}:10051"]

  agent:
    image: zabbix/zabbix-agent:alpine-${ZABBIX_VERSION:-7.0}-latest
    environment:
      ZBX_HOSTNAME: Zabbix server
      ZBX_SERVER_HOST: server
      ZBX_PASSIVESERVERS: proxy
      ZBX_ACTIVE_ALLOW: "false"

  web:
    image: zabbix/zabbix-web-nginx-pgsql:alpine-${ZABBIX_VERSION:-7.0}-latest
    depends_on: [database]
    environment:
      <<: *database
      ZBX_SERVER_HOST: server
      ZBX_MEMORYLIMIT: 128M
      PHP_TZ: UTC
    ports: ["127.0.0.1:${LAB_WEB_PORT:?}:8080"]
