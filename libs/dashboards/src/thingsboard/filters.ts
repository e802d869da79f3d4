import { type Members, membersOf } from '../json.js';
import type { Filter } from '../source.js';
import type { Report } from './context.js';
import { at, bounded, entries, objects } from './read.js';
import { words } from './words.js';

/** ThingsBoard stores several predicates for each key, each wrapped with how its form shows it. */
export function filtersOf(stored: unknown, omitAt: (where: string) => Report): Filter[] {
  return entries(stored).map(([id, filter]) => {
    const name = words(filter.filter) ?? id;
    const infos = objects(bounded(filter.keyFilters));
    const isEditable = (info: Members): boolean =>
      objects(info.predicates).some((each) => at(each, 'userInfo').editable === true);
    if (filter.editable === true && infos.some(isEditable))
      omitAt(name)('Viewers cannot change this filter’s values.');
    const keyFilters = infos.flatMap(({ key, valueType, predicates }) => {
      const { type, key: keyName } = membersOf(key);
      return objects(predicates).map((each) => ({
        key: { type, key: keyName },
        valueType,
        predicate: predicateOf(each),
      }));
    });
    return { id, name, keyFilters };
  });
}

function predicateOf(info: Members): Members {
  const predicate = at(info, 'keyFilterPredicate');
  if (predicate.type !== 'COMPLEX') return predicate;
  return { ...predicate, predicates: objects(predicate.predicates).map(predicateOf) };
}
