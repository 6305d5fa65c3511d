// Written by `npm run generate`.

/** Each command's parameters, so that the compiler can check a suggestion. */
export interface ParamNames {
  "alert.coverage": "host" | "group" | "severity" | "at" | "limit";
  "alert.why": "event" | "user";
  "api.call": "method" | "params" | "apply" | "confirm";
  approve: "plan_id" | "yes" | "confirm" | "operation" | "params" | "url";
  "audit.list": "since" | "until" | "period" | "operation" | "limit" | "cursor";
  "auth.status": never;
  "changes.list": "host" | "group" | "search" | "limit" | "cursor";
  completion: "shell" | "before" | "word";
  "discoveryrules.list": "host" | "group" | "template" | "search" | "limit" | "cursor";
  "discoveryrules.set_lost_resources":
    | "itemid"
    | "host"
    | "template"
    | "name"
    | "lifetime_type"
    | "lifetime"
    | "enabled_lifetime_type"
    | "enabled_lifetime"
    | "apply"
    | "confirm";
  doctor: never;
  "events.acknowledge":
    | "event"
    | "host"
    | "group"
    | "search"
    | "tag"
    | "operations"
    | "message"
    | "severity"
    | "for"
    | "apply"
    | "confirm";
  "groups.list": "search" | "host" | "group" | "limit" | "cursor";
  "host.create":
    | "host"
    | "groups"
    | "templates"
    | "like"
    | "name"
    | "tags"
    | "macros"
    | "address"
    | "port"
    | "interface"
    | "proxy"
    | "create_groups"
    | "apply"
    | "confirm";
  "host.disable": "hosts" | "group" | "apply" | "confirm";
  "host.enable": "hosts" | "group" | "apply" | "confirm";
  "host.get": "host";
  "host.import": "csv" | "create_groups" | "apply" | "confirm";
  "host.investigate": "host";
  "host.list":
    | "search"
    | "group"
    | "tag"
    | "monitored"
    | "template"
    | "without_template"
    | "proxy"
    | "details"
    | "limit"
    | "cursor";
  "host.status": "host";
  "host.update":
    | "hosts"
    | "group"
    | "add_groups"
    | "remove_groups"
    | "link"
    | "unlink"
    | "clear"
    | "remove_tags"
    | "remove_macros"
    | "name"
    | "tags"
    | "macros"
    | "address"
    | "port"
    | "interface"
    | "proxy"
    | "create_groups"
    | "apply"
    | "confirm";
  "items.disable": "host" | "search" | "apply" | "confirm";
  "items.enable": "host" | "search" | "apply" | "confirm";
  "items.list": "search" | "host" | "group" | "state" | "limit" | "cursor";
  "items.recheck": "host" | "search" | "apply" | "confirm";
  "items.update": "host" | "search" | "interval" | "apply" | "confirm";
  login: "url" | "store" | "scopes" | "allow_write" | "ca_file" | "insecure";
  logout: never;
  "macros.list": "search" | "host" | "group" | "own" | "limit" | "cursor";
  "maintenance.create":
    | "hosts"
    | "groups"
    | "for"
    | "until"
    | "start_in"
    | "start_at"
    | "repeat"
    | "ends"
    | "name"
    | "description"
    | "tags"
    | "no_data_collection"
    | "apply"
    | "confirm";
  "maintenance.delete": "id" | "name" | "apply" | "confirm";
  "maintenance.expire": "id" | "name" | "apply" | "confirm";
  "maintenance.extend": "id" | "name" | "by" | "apply" | "confirm";
  "maintenance.list": "host" | "search" | "active" | "limit" | "cursor";
  mcp: "read_only" | "http" | "bearer_token" | "caller_tokens" | "allow_remote" | "trusted_origin";
  "mediatypes.disable": "name" | "mediatypeid" | "apply" | "confirm";
  "mediatypes.enable": "name" | "mediatypeid" | "apply" | "confirm";
  "mediatypes.list": "search" | "limit" | "cursor";
  "metrics.changed":
    | "event"
    | "host"
    | "group"
    | "search"
    | "last"
    | "from"
    | "to"
    | "period"
    | "baseline"
    | "limit"
    | "chart";
  "metrics.history":
    | "host"
    | "search"
    | "group"
    | "last"
    | "from"
    | "to"
    | "period"
    | "compare"
    | "contains"
    | "items"
    | "limit"
    | "chart";
  "metrics.latest": "host" | "search" | "limit" | "cursor";
  "metrics.top":
    | "search"
    | "host"
    | "group"
    | "by"
    | "last"
    | "from"
    | "to"
    | "period"
    | "above"
    | "below"
    | "ascending"
    | "units"
    | "limit"
    | "cursor";
  "plans.list": "status" | "limit" | "cursor";
  "plans.show": "plan_id";
  "problems.get": "event";
  "problems.list":
    | "host"
    | "group"
    | "severity"
    | "since"
    | "period"
    | "search"
    | "tag"
    | "unacknowledged"
    | "exclude_suppressed"
    | "resolved"
    | "limit"
    | "cursor";
  "problems.wait": "event" | "for";
  "profile.delete": "name";
  "profile.list": never;
  "profile.scopes": "name" | "add" | "remove";
  "profile.show": "name";
  "profile.use": "name";
  "proxies.list": "search" | "host" | "group" | "limit" | "cursor";
  reject: "plan_id";
  report:
    | "kind"
    | "host"
    | "group"
    | "last"
    | "from"
    | "to"
    | "period"
    | "severity"
    | "exclude_maintenance"
    | "search"
    | "limit"
    | "cursor";
  resolve: "text";
  schema: "operation";
  "services.list": "search" | "host" | "group" | "problems" | "limit" | "cursor";
  "skills.install": "agent" | "project" | "force";
  "skills.list": never;
  "templates.list": "search" | "host" | "group" | "limit" | "cursor";
  "thresholds.set": "host" | "macro" | "value" | "apply" | "confirm";
  timeline:
    | "host"
    | "group"
    | "event"
    | "last"
    | "from"
    | "to"
    | "period"
    | "kind"
    | "severity"
    | "search"
    | "tag"
    | "user"
    | "limit"
    | "cursor";
  triage: "group" | "severity";
  "triggers.backtest":
    | "host"
    | "search"
    | "id"
    | "group"
    | "last"
    | "from"
    | "to"
    | "period"
    | "macros"
    | "expression"
    | "recovery_expression"
    | "suggest"
    | "chart"
    | "limit"
    | "cursor";
  "triggers.disable": "id" | "host" | "search" | "apply" | "confirm";
  "triggers.enable": "id" | "host" | "search" | "apply" | "confirm";
  "triggers.list": "host" | "group" | "search" | "problems" | "limit" | "cursor";
  "triggers.update":
    | "host"
    | "search"
    | "id"
    | "expression"
    | "recovery_expression"
    | "severity"
    | "apply"
    | "confirm";
  "triggers.why": "host" | "search" | "id" | "last" | "from" | "to" | "period";
  undo: "plan_id" | "apply" | "confirm";
  unreachable: "group" | "limit" | "cursor";
  version: never;
}
