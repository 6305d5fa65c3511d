import { join } from "node:path";
import { portsOf, type Site, serverSettings } from "../driver.ts";
import { TOOLS, zabbixRoot } from "./packages.ts";

const lines = (settings: Record<string, string | number>): string =>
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

/** The configuration files of a lab, by their name in its folder. */
export function configFiles(site: Site): Record<string, string> {
  const { folder } = site;
  const ports = portsOf(site);
  const daemon = { ListenIP: "127.0.0.1", LogType: "console" };
  return {
    "server.conf": lines({
      ...daemon,
      ListenPort: ports.trapper,
      PidFile: join(folder, "server.pid"),
      SocketDir: folder,
      DBHost: folder,
      DBName: "postgres",
      DBUser: "postgres",
      AlertScriptsPath: join(folder, "alertscripts"),
      ...serverSettings(site),
    }),
    "agent.conf": lines({
      ...daemon,
      ListenPort: ports.agent,
      PidFile: join(folder, "agent.pid"),
      Server: "127.0.0.1",
      Hostname: "Zabbix server",
      StartAgents: 2,
    }),
    "zabbix.conf.php": `<?php
$DB = ['TYPE' => 'POSTGRESQL', 'SERVER' => '${folder}', 'PORT' => '0', 'DATABASE' => 'postgres', 'SCHEMA' => '',
  'USER' => 'postgres', 'PASSWORD' => '', 'DOUBLE_IEEE754' => true];
$ZBX_SERVER = '127.0.0.1';
$ZBX_SERVER_PORT = '${ports.trapper}';
`,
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
`,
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
  ${["client_body", "fastcgi", "proxy", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${folder}/${use};`).join("\n  ")}
  server {
    listen 127.0.0.1:${ports.web};
    root ${zabbixRoot(site.version)}/usr/share/zabbix;
    index index.php;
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
