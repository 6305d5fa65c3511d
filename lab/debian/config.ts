import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  collectorSettings,
  PROXY_ADDRESS,
  PROXY_NAME,
  portsOf,
  type Settings,
  type Site,
  serverSettings,
} from "../driver.ts";
import { TOOLS, zabbixRoot } from "./packages.ts";

const lines = (settings: Settings): string =>
  Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");

const PHP_EXTENSIONS = [
  "bcmath",
  "ctype",
  "gettext",
  "mbstring",
  "pgsql",
  "xml",
  "dom",
  "xmlreader",
  "xmlwriter",
];

const NGINX_BUFFERS = ["client_body", "fastcgi", "proxy", "uwsgi", "scgi"];

/** PHP lets a function that it has disabled be defined anew. */
const KEPT_CONNECTION = {
  ini: "disable_functions=pg_connect\n",
  php: `if (!function_exists('pg_connect')) {
  function pg_connect($settings) { return pg_pconnect($settings); }
}
`,
};

function daemonFiles(site: Site): Record<string, string> {
  const { folder } = site;
  const ports = portsOf(site);
  const daemon = (name: string): Settings => ({
    ListenIP: "127.0.0.1",
    LogType: "console",
    PidFile: join(folder, `${name}.pid`),
  });
  const collector = {
    ListenPort: ports.trapper,
    SocketDir: folder,
    // A connection from a loopback address cannot leave the machine.
    SourceIP: "127.0.0.1",
    FpingLocation: join(folder, "fping.sh"),
    Fping6Location: join(folder, "no-fping6"),
  };
  return {
    "server.conf": lines({
      ...daemon("server"),
      ...collector,
      ...serverSettings(site),
      DBHost: folder,
      DBName: "postgres",
      DBUser: "postgres",
      AlertScriptsPath: join(folder, "alertscripts"),
    }),
    "proxy.conf": lines({
      ...daemon("proxy"),
      ...collector,
      ...collectorSettings(site),
      ListenIP: PROXY_ADDRESS,
      Hostname: PROXY_NAME,
      Server: `127.0.0.1:${ports.trapper}`,
      DBName: join(folder, "proxy.db"),
      [site.version === "6.0" ? "ConfigFrequency" : "ProxyConfigFrequency"]: 2,
    }),
    "agent.conf": lines({
      ...daemon("agent"),
      ListenPort: ports.agent,
      Server: "127.0.0.1",
      Hostname: "Zabbix server",
      StartAgents: 2,
    }),
    "snmp.conf": `agentaddress udp:127.0.0.1:${ports.agent}
rocommunity public 127.0.0.1
dontLogTCPWrappersConnects yes
includeAllDisks 10%
`,
    "fping.sh": readFileSync(join(import.meta.dir, "fping.sh"), "utf8"),
  };
}

function webFiles(site: Site): Record<string, string> {
  const { folder } = site;
  const ports = portsOf(site);
  return {
    "zabbix.conf.php": `<?php
$DB = ['TYPE' => 'POSTGRESQL', 'SERVER' => '${folder}', 'PORT' => '0', 'DATABASE' => 'postgres',
  'SCHEMA' => '', 'USER' => 'postgres', 'PASSWORD' => '', 'DOUBLE_IEEE754' => true];
$ZBX_SERVER = '127.0.0.1';
$ZBX_SERVER_PORT = '${ports.trapper}';
${site.keepsConnections ? KEPT_CONNECTION.php : ""}`,
    "php.ini": `extension_dir=${TOOLS}/usr/lib/php/20220829
${PHP_EXTENSIONS.map((name) => `extension=${name}`).join("\n")}
zend_extension=opcache
opcache.validate_timestamps=0
memory_limit=128M
max_execution_time=300
post_max_size=16M
display_errors=Off
log_errors=On
date.timezone=UTC
${site.keepsConnections ? KEPT_CONNECTION.ini : ""}`,
    "php-fpm.conf": `[global]
error_log=${folder}/php-errors.log
[zabbix]
listen=${folder}/php.sock
pm=static
pm.max_children=8
`,
    "nginx.conf": `daemon off;
pid ${folder}/nginx.pid;
events {}
http {
  types { text/css css; text/javascript js; image/svg+xml svg; }
  access_log off;
  client_max_body_size 16m;
  ${NGINX_BUFFERS.map((use) => `${use}_temp_path ${folder}/${use};`).join("\n  ")}
  server {
    listen 127.0.0.1:${ports.web};
    root ${zabbixRoot(site.version)}/usr/share/zabbix;
    index index.php;
    location = /basic_status { stub_status; }
    location ~ \\.php$ {
      include ${TOOLS}/etc/nginx/fastcgi.conf;
      fastcgi_param ZABBIX_CONF ${folder}/zabbix.conf.php;
      fastcgi_read_timeout 300;
      fastcgi_pass unix:${folder}/php.sock;
    }
  }
}
`,
  };
}

/** The configuration files of a lab, by their name in its folder. */
export const configFiles = (site: Site): Record<string, string> => ({
  ...daemonFiles(site),
  ...webFiles(site),
});
