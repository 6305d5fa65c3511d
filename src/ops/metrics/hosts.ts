import type { HostRef } from "../../zabbix/lookups.ts";

export interface HostFields {
  host: string;
  /** The name that the web UI shows, where it differs. */
  host_name?: string;
}

export const hostFields = ({ host, name }: HostRef): HostFields => ({
  host,
  host_name: name === host ? undefined : name,
});

export const visibleName = (row: { host?: string | null; host_name?: string }): string =>
  row.host_name ?? row.host ?? "";
