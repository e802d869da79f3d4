// The part of JSON Schema that nodes' configurations use.

export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: (string | number)[];
  const?: string | number;
  format?: string;
  contentMediaType?: string;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

/** The alternatives that a value may take, but null. The first is the one to offer. */
export function variantsOf({ anyOf, oneOf, ...own }: Schema): Schema[] {
  return (
    (anyOf ?? oneOf)?.flatMap(variantsOf).map((variant) => ({ ...own, ...variant })) ??
    (own.type === 'null' ? [] : [own])
  );
}

export const typeOf = ({ type }: Schema): string | undefined => [type].flat()[0];

export function choicesOf(schema: Schema | undefined): string[] {
  return (schema?.enum ?? (schema?.const === undefined ? [] : [schema.const]))
    .map(String)
    .filter(Boolean);
}

/** What a new item of a list, or a newly chosen variant, starts as. */
export function blankOf(given: Schema): unknown {
  const [schema = {}] = variantsOf(given);
  const { properties = {}, required = [] } = schema;
  const members = Object.entries(properties).filter(
    ([key, member]) => required.includes(key) || member.default !== undefined,
  );
  const blanks: Record<string, unknown> = {
    string: '',
    boolean: false,
    array: [],
    object: Object.fromEntries(members.map(([key, member]) => [key, blankOf(member)])),
  };
  return (
    schema.default ??
    choicesOf(schema)[0] ??
    blanks[typeOf(schema) ?? ''] ??
    Math.max(schema.minimum ?? 0, 0)
  );
}

export type ScriptKeys = Record<'JS' | 'TBEL', string>;

/** The members that hold the node's script in each language, if it has one. */
export function scriptFieldsOf({ properties = {} }: Schema): ScriptKeys | undefined {
  const [JS, TBEL] = ['text/javascript', 'text/x-tbel'].map((type) =>
    Object.keys(properties).find((key) => properties[key]?.contentMediaType === type),
  );
  return JS && TBEL ? { JS, TBEL } : undefined;
}
