/** The official templates that every lab has, by their names in 7.0. 6.0 capitalises some more. */
export const TEMPLATES = {
  linux: "Linux by Zabbix agent",
  linuxActive: "Linux by Zabbix agent active",
  linuxSnmp: "Linux by SNMP",
  windows: "Windows by Zabbix agent",
  nginx: "Nginx by Zabbix agent",
  nginxHttp: "Nginx by HTTP",
  snmp: "Generic by SNMP",
  network: "Network Generic Device by SNMP",
  ping: "ICMP Ping",
  proxy: "Zabbix proxy health",
};
