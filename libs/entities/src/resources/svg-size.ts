/** The root element is near the start. */
const HEAD_BYTES = 64 * 1024;
/** What may stand before it: space, a declaration, a comment or a document type. */
const PROLOG = /\s+|<\?[^]*?\?>|<!--[^]*?-->|<!DOCTYPE[^>[]*(?:\[[^\]]*\]\s*)?>/y;
const ROOT = /^<(?:\w+:)?svg(\s[^>]*)?>/;
const PIXELS_IN = new Map(
  Object.entries({ '': 1, px: 1, pt: 96 / 72, pc: 16, mm: 96 / 25.4, cm: 96 / 2.54, in: 96 }),
);
/** What browsers assume. */
const UNSTATED = { width: 300, height: 150 };

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** From the root element alone, since drawing an SVG can take any time. Undefined if it is none. */
export function svgSize(bytes: Buffer): Size | undefined {
  const head = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
  let start = (PROLOG.lastIndex = 0);
  while (PROLOG.test(head)) start = PROLOG.lastIndex;
  const [root] = ROOT.exec(head.slice(start)) ?? [];
  if (root === undefined) return undefined;

  const attribute = (name: string): string =>
    new RegExp(`\\s${name}\\s*=\\s*["']([^"']{0,200})`).exec(root)?.[1]?.trim() ?? '';
  const [, , boxWidth, boxHeight] = attribute('viewBox').split(/[\s,]+/);
  const stated = sizeOf(attribute('width'), attribute('height'));
  return stated ?? sizeOf(boxWidth, boxHeight) ?? UNSTATED;
}

function sizeOf(...lengths: (string | undefined)[]): Size | undefined {
  const [width = NaN, height = NaN] = lengths.map((length = '') => {
    const [, number, unit = ''] = /^([\d.]{1,30})(\D*)$/.exec(length) ?? [];
    return Math.round(Number(number) * (PIXELS_IN.get(unit) ?? NaN));
  });
  return width > 0 && height > 0 ? { width, height } : undefined;
}
