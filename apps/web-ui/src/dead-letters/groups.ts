import { NULL_ID } from '../api/entities.js';
import type { Answer } from '../api/operations.js';

type Group = Answer<'get', '/api/deadLetters/groups'>[number];
type Selectable = Group & { filter: { cause: string; ruleNodeId: string } };

/** Each with the filter that takes its letters and no others. Groups that share a filter are joined. */
export function selectable(groups: readonly Group[]): Selectable[] {
  const byFilter = new Map<string, Selectable>();
  for (const group of groups) {
    const filter = { cause: group.cause, ruleNodeId: group.ruleNodeId ?? NULL_ID };
    const key = JSON.stringify(filter);
    const twin = byFilter.get(key);
    const both = twin && {
      ruleChainId: null,
      count: twin.count + group.count,
      lastTime: Math.max(twin.lastTime, group.lastTime),
    };
    byFilter.set(key, { ...group, filter, ...both });
  }
  return [...byFilter.values()];
}
