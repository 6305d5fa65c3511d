import * as Type from "typebox";

// Only flat, single-typed schemas: MCP clients reject unions and arrays without `items`.

const MAX_TEXT = 2048;
const MAX_LIST = 500;
const ID_PATTERN = "^[0-9]{1,19}$";

export const optional = Type.Optional;

export const text = (description: string, maxLength = MAX_TEXT): Type.TString =>
  Type.String({ description, maxLength });

export const id = (description: string): Type.TString =>
  Type.String({ description, pattern: ID_PATTERN });

export const flag = (description: string): Type.TOptional<Type.TBoolean> =>
  optional(Type.Boolean({ description }));

export const whole = (description: string, minimum: number, maximum: number): Type.TInteger =>
  Type.Integer({ description, minimum, maximum });

export const choice = <const Value extends string>(
  description: string,
  values: readonly Value[],
): Type.TUnsafe<Value> => Type.Unsafe<Value>({ type: "string", description, enum: [...values] });

export const list = <Item extends Type.TSchema = Type.TString>(
  description: string,
  item?: Item,
): Type.TArray<Item> =>
  Type.Array(item ?? (Type.String({ maxLength: MAX_TEXT }) as Type.TSchema as Item), {
    description,
    maxItems: MAX_LIST,
  });

/** An object or array, which may also arrive as a JSON string. */
export const json = (description: string): Type.TUnsafe<object> =>
  Type.Unsafe<object>({ type: "object", description });

export const host = text("Host name, visible name, address or id");
export const group = optional(text("Host group, with its subgroups"));
export const severity = optional(text("Minimum: 0-5 or a name"));

export const paging = {
  limit: optional(whole("Rows to return (default 50)", 1, 500)),
  cursor: optional(text("The previous page's meta.next_cursor")),
};

export const period = optional(
  text("today, yesterday, this-week, last-week, this-month, last-month or 2026-12"),
);

export const window = (defaultLast: string) => ({
  last: optional(text(`Window length (default ${defaultLast})`)),
  from: optional(text("Window start: RFC 3339, local time, epoch or now-2h")),
  to: optional(text("Window end (default now); a date alone includes that day")),
  period,
});

/** The part of JSON Schema that the builders above produce. */
export interface ParamSchema {
  type: "string" | "integer" | "number" | "boolean" | "array" | "object";
  description?: string;
  enum?: string[];
  items?: ParamSchema;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
}

export interface Param {
  name: string;
  schema: ParamSchema;
  required: boolean;
}

export const paramsOf = (input: Type.TProperties): Param[] =>
  Object.entries(input).map(([name, schema]) => ({
    name,
    schema: schema as unknown as ParamSchema,
    required: !Type.IsOptional(schema),
  }));

/** The JSON Schema of a whole input; `publish` may shorten each parameter's. */
export function inputSchema(
  input: Type.TProperties,
  publish: (param: Param) => ParamSchema = (param) => param.schema,
): {
  type: "object";
  properties: Record<string, ParamSchema>;
  required?: string[];
  additionalProperties: false;
} {
  const params = paramsOf(input);
  const required = params.filter((param) => param.required).map((param) => param.name);
  return {
    type: "object",
    properties: Object.fromEntries(params.map((param) => [param.name, publish(param)])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}
