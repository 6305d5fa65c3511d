import { name, version } from "../../package.json";

export const PRODUCT: string = name;
export const VERSION: string = version;
export const ENV_PREFIX = "ZABBIX_AI_CLI_MCP_";
