// Zabbix stores a trigger's expression with each history function replaced by its id, as in
// `{123}>5`.

export interface StoredFunction {
  functionid: string;
  itemid: string;
  function: string;
  /** `$` stands for the item. */
  parameter: string;
}

/** A string is matched too, so that `"{1}"` inside one is left alone. */
const FUNCTION_ID = /"(?:[^"\\]|\\.)*"|\{(\d+)\}/gs;

/**
 * The expression as it was written, with its macros unexpanded. Zabbix's own `expandExpression`
 * would print their values, which may be secrets. `itemPath` gives an item's `/host/key`.
 */
export function spellExpression(
  stored: string,
  functions: readonly StoredFunction[],
  itemPath: (itemid: string) => string | undefined,
): string {
  return stored.replace(FUNCTION_ID, (text, functionid) => {
    const call = functions.find((candidate) => candidate.functionid === functionid);
    const path = call && itemPath(call.itemid);
    if (!call || !path) return text;
    return `${call.function}(${call.parameter.replace(/\$(?=\s*(,|$))/, () => path)})`;
  });
}
