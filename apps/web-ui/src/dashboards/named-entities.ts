import {
  type Dashboard,
  entityRef,
  type EntityRef,
  membersOf,
  sourcesOf,
} from '@thornbill/dashboards';

export interface NamedEntity extends EntityRef {
  /** The alias or the widget that names it first. */
  readonly where: string;
}

/** The entities that a dashboard names by their ids, each once. */
export function namedEntitiesOf({ aliases, widgets }: Dashboard): NamedEntity[] {
  const ofAliases = aliases.flatMap(({ name, filter, fallback }) => {
    const listed = Object.values(membersOf(filter.entityList)).map((id) => ({
      entityType: filter.entityType,
      id,
    }));
    return [filter.singleEntity, filter.rootEntity, fallback, ...listed].map((given, _, all) => ({
      given,
      where: listed.length > 1 ? `${name}, ${all.indexOf(given) - 2} of ${listed.length}` : name,
    }));
  });
  const ofWidgets = widgets.flatMap((widget) =>
    sourcesOf(widget).map(({ entity, keys }) => ({
      given: entity,
      where: widget.title || (keys[0]?.name ?? 'A widget'),
    })),
  );
  const named = new Map<string, NamedEntity>();
  for (const { given, where } of [...ofAliases, ...ofWidgets]) {
    const entity = entityRef.safeParse(given).data;
    const isOwn =
      entity && /^[\da-f-]{36}$/i.test(entity.id) && !/^(CURRENT|STATE)_/.test(entity.entityType);
    if (isOwn && !named.has(entity.id)) named.set(entity.id, { ...entity, where });
  }
  return [...named.values()];
}
