import type { Dashboard } from '@thornbill/dashboards';
import type { Path } from '../../api/field-problems.js';
import { mergeEdits } from '../../forms/merge-edits.js';

const LISTS = ['widgets', 'aliases', 'filters', 'states'] as const;

type Item = Dashboard[(typeof LISTS)[number]][number];

/** My changes to `basis`, made to `theirs` instead. A clash is named by the title or name of what it is in. */
export function mergeDashboards(
  basis: Dashboard,
  mine: Dashboard,
  theirs: Dashboard,
): { dashboard: Dashboard; clashes: Path[] } {
  // An id that is a number would lose its place among an object's members.
  const byId = (items: readonly Item[]): Record<string, Item | undefined> =>
    Object.fromEntries(items.map((item) => [`#${item.id}`, item]));
  const keyed = (dashboard: Dashboard): Record<string, unknown> => ({
    ...dashboard,
    ...Object.fromEntries(LISTS.map((list) => [list, byId(dashboard[list])])),
  });
  const { value, clashes } = mergeEdits(keyed(basis), keyed(mine), keyed(theirs));
  const named = byId(LISTS.flatMap((list): Item[] => [...theirs[list], ...mine[list]]));
  const lists = LISTS.map((list) => [list, Object.values(value[list] as object).filter(Boolean)]);
  return {
    dashboard: { ...value, ...Object.fromEntries(lists) } as Dashboard,
    clashes: clashes.map((path) => {
      const item = named[String(path[1])];
      return item
        ? [('title' in item ? item.title : item.name) || 'A widget', ...path.slice(2)]
        : path;
    }),
  };
}
