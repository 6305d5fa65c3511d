// The inputs that creating and updating a host share.
import { choice, flag, list, optional, text } from "../../../core/params.ts";
import { INTERFACE_KINDS } from "../../../domain/interfaces.ts";

export const selection = {
  hosts: optional(list("Exact names, or patterns")),
  group: optional(text("Instead, every host of this group and its subgroups")),
};

export const create_groups = flag("Create the host groups that do not exist");

export const settings = {
  name: optional(text("Visible name")),
  tags: optional(list("name=value")),
  macros: optional(list("{$NAME}=VALUE")),
  address: optional(text("IP address or DNS name")),
  port: optional(text("Default 10050, or 161 for SNMP")),
  interface: optional(choice("Default: what the templates need, or agent", INTERFACE_KINDS)),
  proxy: optional(text("Proxy or proxy group; none for the server")),
  create_groups,
};
