import { membersOf } from '@thornbill/dashboards';
import type { CSSProperties } from 'react';
import { legible, type Scheme, schemeOn } from '../../ui/colors.js';
import { withoutRequests } from './css.js';

/** None of these moves a cell out of its table. */
const ALLOWED =
  /^(color|background(Color)?|opacity|whiteSpace|font(Size|Weight|Style)|text(Align|Decoration|Transform)|(padding|border)\w*)$/;

/** What a style function gave, as far as a table's cell may have it. */
export function cellStyleOf(given: unknown, scheme: Scheme): CSSProperties {
  const style: Record<string, string | undefined> = {};
  for (const [name, value] of Object.entries(membersOf(given))) {
    const property = name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    if (ALLOWED.test(property) && (typeof value === 'string' || typeof value === 'number'))
      style[property] = withoutRequests(String(value));
  }
  const own = schemeOn(style.backgroundColor ?? style.background, scheme);
  const color = style.color ?? (own && (own === 'dark' ? 'white' : 'black'));
  return { ...style, color: legible(color, own ?? scheme, 'text') };
}
