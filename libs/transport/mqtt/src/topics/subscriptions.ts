import type { Device, PushKind } from '@thornbill/transport-common';
import type { Subscription } from './topic-handler.js';
import { FAMILIES, type Family, GATEWAY, matchesFilter, V1 } from './topic-names.js';

/** What subscribing to a filter turns on. Replies need no subscription, so theirs only set the QoS. */
export interface Filter {
  readonly text: string;
  readonly pushes?: PushKind;
  readonly family?: Family;
}

const KNOWN: Filter[] = [
  ...FAMILIES.flatMap((family): Filter[] => [
    { text: family.attributes, pushes: 'attributes', family },
    { text: `${family.rpcRequest}+`, pushes: 'rpc', family },
    { text: `${family.attributeResponse}+` },
    { text: `${family.rpcResponse}+` },
  ]),
  ...['fw', 'sw'].flatMap((kind) =>
    ['response/+/chunk/+', 'response/+', 'error'].map((rest) => ({ text: `v2/${kind}/${rest}` })),
  ),
  ...['attributes', 'attributes/response', 'rpc'].map((rest) => ({ text: `${GATEWAY}/${rest}` })),
];
/** Compared as literal text: `#` and `v1/devices/me/#` are refused. */
const FILTERS = new Map(KNOWN.map((filter) => [filter.text, filter]));
/** Stands for every filter that matches the profile's own topic for attribute updates. */
const CUSTOM: Filter = { text: V1.attributes, pushes: 'attributes', family: V1 };

export function filterFor({ profile: { topics } }: Device, text: string): Filter | undefined {
  return (
    FILTERS.get(text) ??
    (topics && matchesFilter(topics.attributeUpdates, text) ? CUSTOM : undefined)
  );
}

/** One connection's filters, oldest first. */
export class Subscriptions {
  private granted: (Subscription & { readonly filter: Filter })[] = [];

  add(filter: Filter, { qos, id }: Subscription): void {
    this.remove(filter);
    this.granted = this.granted.concat({ filter, qos, id });
  }

  remove(filter: Filter): boolean {
    const { length } = this.granted;
    this.granted = this.granted.filter((each) => each.filter !== filter);
    return this.granted.length < length;
  }

  /** Pushes use the spelling of the latest subscription to them. */
  familyOf(pushes: PushKind): Family | undefined {
    return this.granted.findLast(({ filter }) => filter.pushes === pushes)?.filter.family;
  }

  matching(topic: string): Subscription[] {
    return this.granted.filter(({ filter }) => matchesFilter(filter.text, topic));
  }
}
