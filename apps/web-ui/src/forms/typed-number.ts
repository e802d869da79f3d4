export type Reading<Value> =
  { value: Value; problem?: undefined } | { value?: undefined; problem: string };

export interface NumberLimits {
  min?: number | undefined;
  max?: number | undefined;
  integer?: boolean | undefined;
  /** Whether the user's language writes a thousand as 1.000. By default, the browser says. */
  groupsByPoint?: boolean;
}

const GROUPS_BY_POINT = (10_000).toLocaleString().includes('.');
const PLAIN = /^([-+]?)(\d*)(?:[.,](\d*))?(e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}([,.\s'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/;
const ONE_GROUP = /^([-+]?[1-9]\d{0,2})([.,])(\d{3})$/;

/** A number as people type it, respelled as JSON with every digit kept. */
function respell(
  typed: string,
  { integer, groupsByPoint = GROUPS_BY_POINT }: NumberLimits = {},
): Reading<string> {
  let text = typed.trim().replace('−', '-');
  const [, lead, mark, group] = ONE_GROUP.exec(text) ?? [];
  if (mark === ',' || (mark === '.' && (integer || groupsByPoint))) {
    const [large, short] = [`${lead}${group}`, String(Number(`${lead}.${group}`))];
    const small = groupsByPoint && ONE_GROUP.test(short) ? `${short}0` : short;
    const doubt = `The ${mark === ',' ? 'comma' : 'point'} in ${text} may mark thousands or decimals.`;
    return { problem: `${doubt} Type ${large}${integer ? '' : ` or ${small}`}.` };
  }
  const separator = mark ? undefined : GROUPED.exec(text)?.[1];
  if (separator) text = text.replaceAll(separator, '');

  const [, sign, whole = '', fraction = '', exponent = ''] = PLAIN.exec(text) ?? [];
  if (whole + fraction === '')
    return { problem: `Type a number, such as ${integer ? '20' : '21.5'}.` };
  const digits = `${BigInt(whole)}${fraction && `.${fraction}`}${exponent}`;
  return { value: sign === '-' ? `-${digits}` : digits };
}

/** The digits that count. A double that prints the same ones is the number that was typed. */
function significantDigits(text: string): string {
  return text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}

/** Exactly the number that was typed, or why there is none. */
export function readNumber(typed: string, limits: NumberLimits = {}): Reading<number> {
  const { min = -Infinity, max = Infinity, integer } = limits;
  const { value: text, problem } = respell(typed, limits);
  if (problem !== undefined) return { problem };
  const value = Number(text) || 0;
  if (!Number.isFinite(value) || significantDigits(String(value)) !== significantDigits(text))
    return { problem: 'This number has too many digits to be stored exactly.' };
  if (integer && !Number.isInteger(value)) return { problem: 'Type a whole number.' };
  if (value < min) return { problem: `The least is ${min}.` };
  if (value > max) return { problem: `The most is ${max}.` };
  return { value };
}

/** The JSON of an attribute's number, which may be a 64-bit integer too. */
export function readNumberAsJson(typed: string): Reading<string> {
  const json = respell(typed);
  const whole = /^-?\d+$/.test(json.value ?? '') ? BigInt(json.value ?? '') : undefined;
  if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return json;
  const { problem } = readNumber(typed);
  return problem === undefined ? json : { problem };
}
