import type { Report } from './report.js';
import { text } from './read.js';

export function isStockImage(link: string): boolean {
  return /^(tb-image;)?\/(api\/images\/system|assets)\//.test(link);
}

/** A link to one of the tenant's images, or a data URL. */
export function imageOf(json: unknown, omit: Report): string | undefined {
  const link = text(json);
  if (link === undefined) return undefined;
  if (isStockImage(link)) omit('One of ThingsBoard’s own images is left out.');
  else if (/^(https?:)?\/\//i.test(link)) omit('An image from another host is left out.');
  else return link;
  return undefined;
}
