import { paginate } from "../../core/paging.ts";
import { optional, paging, text } from "../../core/params.ts";
import { ENABLED } from "../../domain/codes.ts";
import { searchFor } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";

import { FIELDS, typeName } from "./types.ts";

export const mediaTypesList = defineRead({
  name: "mediatypes.list",
  summary: "Notification channels, enabled ones first",
  input: { search: optional(text("Part of the name")), ...paging },
  positional: ["search"],
  examples: { All: {}, "By name": { search: "slack" } },
  async run(input, { zabbix }) {
    const all = await zabbix.get("mediatype", {
      output: FIELDS,
      ...searchFor(input.search, "name"),
    });
    const { rows, page } = paginate(all, input, ({ status, name }) => [status, name]);
    const data = rows.map(({ mediatypeid, name, type, status }) => ({
      mediatypeid,
      name,
      type: typeName(type),
      enabled: status === ENABLED,
    }));
    return { data, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.mediatypeid),
      Status: (row) => (row.enabled ? ui.paint("green", "enabled") : ui.paint("dim", "disabled")),
      Type: (row) => row.type,
      Name: (row) => row.name,
    }) || "No media types match.",
  ],
});
