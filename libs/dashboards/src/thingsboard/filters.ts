import { type Members, membersOf } from '../json.js';
import type { Filter } from '../source.js';
import { at, bounded, entries, objects } from './read.js';
import { words } from './words.js';

/** ThingsBoard stores several predicates for each key, each wrapped with how its form shows it. */
export function filtersOf(stored: unknown): Filter[] {
  return entries(stored).map(([id, filter]) => {
    const name = words(filter.filter) ?? id;
    const infos = objects(bounded(filter.keyFilters));
    const isEditable = (info: Members): boolean =>
      objects(info.predicates).some((each) => at(each, 'userInfo').editable === true);
    const editable = (filter.editable === true && infos.some(isEditable)) || undefined;
    const keyFilters = infos.flatMap(({ key, valueType, predicates }) => {
      const { type, key: keyName } = membersOf(key);
      return objects(predicates).map((each) => ({
        key: { type, key: keyName },
        valueType,
        predicate: predicateOf(each),
      }));
    });
    return { id, name, keyFilters, editable };
  });
}

function predicateOf(info: Members): Members {
  const predicate = at(info, 'keyFilterPredicate');
  if (predicate.type !== 'COMPLEX') return predicate;
  return { ...predicate, predicates: objects(predicate.predicates).map(predicateOf) };
}
