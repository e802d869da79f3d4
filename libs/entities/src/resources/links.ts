// Links to images and resources, as they stand in a dashboard.
import { BadInputError, MAX_NAME_LENGTH } from '@thornbill/model';
import { unescape } from 'node:querystring';
import { isDocument } from '../common/table.js';
import { linkTo, RESOURCE_TYPES, type ResourceAddress } from './resource.js';

export const IMAGE_PREFIX = 'tb-image;';

const MAX_LINKS = 10_000;
const FOLDER = String.raw`/api/(?:images|resource/(\w{1,20}))/(tenant|system)/`;
/** A text that is only a link. Its key is as it is stored, whatever it holds. */
const WHOLE = new RegExp(String.raw`^(tb-(?:image|resource);)?${FOLDER}([^/\n]+)(/preview)?$`);
/** In Markdown, HTML or a function, a key ends at its closing quote, or else where a URL would. */
const WITHIN = new RegExp(
  String.raw`(?:(?<=["'\x60](?:tb-image;)?)${FOLDER}([^"'\x60<>\\/?#\n]{1,800})` +
    String.raw`|${FOLDER}((?:[^\s"'\x60<>\\/?#()]|\(\w{0,20}\)){1,800}))`,
  'g',
);

type Replace = (address: ResourceAddress) => ResourceAddress | undefined;

export function parseLink(link: string): ResourceAddress | undefined {
  const [, , type, owner, key] = WHOLE.exec(link) ?? [];
  return addressOf(type, owner, key);
}

/** Each link once, in the form of `linkTo`. */
export function linksIn(value: unknown): Set<string> {
  const links = new Set<string>();
  withLinks(value, (address) => void links.add(linkTo(address)));
  return links;
}

/** A copy of the JSON value, in which each link leads where `replace` says, or else stays. */
export function withLinks<Value>(value: Value, replace: Replace): Value {
  let links = 0;
  const count = (): void => {
    if (++links > MAX_LINKS)
      throw new BadInputError(
        `A dashboard may hold at most ${MAX_LINKS} links to images and resources`,
      );
  };
  const copyOf = (part: unknown): unknown => {
    if (typeof part === 'string') return replacedIn(part, replace, count);
    if (Array.isArray(part)) return part.map(copyOf);
    if (!isDocument(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key, copyOf(member)]));
  };
  return copyOf(value) as Value;
}

function replacedIn(text: string, replace: Replace, count: () => void): string {
  if (!text.includes('/api/')) return text;
  const [, prefix = '', type, owner, key, suffix = ''] = WHOLE.exec(text) ?? [];
  const whole = addressOf(type, owner, key);
  if (whole) {
    count();
    return prefix + linkTo(replace(whole) ?? whole) + suffix;
  }
  return text.replace(WITHIN, (link: string, ...groups: (string | undefined)[]) => {
    count();
    const [type, owner, key = ''] = groups.slice(groups[1] === undefined ? 3 : 0);
    const address = addressOf(type, owner, unescape(key));
    const target = address && replace(address);
    if (!target || linkTo(target) === linkTo(address)) return link;
    const resourceKey = encodeURIComponent(target.resourceKey).replaceAll("'", '%27');
    return linkTo({ ...target, resourceKey });
  });
}

function addressOf(type = 'image', owner?: string, resourceKey = ''): ResourceAddress | undefined {
  const resourceType = RESOURCE_TYPES.find((each) => each === type.toUpperCase());
  const isKey = resourceKey.length <= MAX_NAME_LENGTH && /^\P{Cc}+$/u.test(resourceKey);
  if (resourceType === undefined || !isKey) return undefined;
  return { resourceType, owner: owner === 'system' ? 'system' : 'tenant', resourceKey };
}
