import {
  type Action,
  type Dashboard,
  type EntityRef,
  entityRef,
  filter,
  type Filter,
  stateOf,
  type TimeWindow,
  timeWindow,
} from '@thornbill/dashboards';
import { encodeTrail } from '@thornbill/dashboards/link';
import { useLocation } from 'wouter';
import { pageOfEntity } from '../../entities/entity-link.js';
import { isSafeLink } from '../../inbox/action-link.js';
import { parseOrText, useUrlState } from '../../ui/index.js';
import { filterOfAlias } from '../data/selection.js';
import { follow, lastOf, type Trail, trailOf } from './trail.js';
import { DEFAULT_WINDOW, type View, windowOf } from './view.js';

export interface Address {
  readonly view: View;
  readonly trail: Trail;
  readonly goTo: (trail: Trail) => void;
  readonly setWindow: (window: TimeWindow) => void;
  readonly setFilter: (filterId: string, keyFilters: Filter['keyFilters']) => void;
  readonly choose: (aliasId: string, entity: EntityRef) => void;
}

/** The state, its entities and the time window stand in the address, so that a link shows the same. */
export function useAddress(dashboard: Dashboard): Address {
  const [params, change] = useUrlState();
  const [path, navigate] = useLocation();
  const trail = trailOf(params.get('state'));
  const step = lastOf(trail);
  const chosenWindow = timeWindow.safeParse({
    range: parseOrText(params.get('range') ?? '') || undefined,
    aggregation: params.get('agg') ?? undefined,
  }).data;

  // Each step is one in the browser's history too.
  const open = (to: string, state: Trail, kept: URLSearchParams): void =>
    navigate(
      `${to}?${new URLSearchParams({ ...Object.fromEntries(kept), state: encodeTrail(state) })}`,
    );
  const goTo = (next: Trail): void => {
    // A device that was chosen among one site's must not show under the name of the next site.
    const kept = new URLSearchParams(params);
    for (const alias of dashboard.aliases) {
      const [now, then] = [step, lastOf(next)].map((at) =>
        JSON.stringify(filterOfAlias(alias, at)),
      );
      if (now !== then) kept.delete(`alias.${alias.id}`);
    }
    open(path, next, kept);
  };
  const run = (action: Action, entity?: EntityRef): void => {
    const { opens, dashboardId, url = '' } = action;
    if (opens === 'state') goTo(follow(trail, action, entity, stateOf(dashboard).id));
    if (opens === 'entity' && entity) navigate(pageOfEntity(entity));
    if (opens === 'dashboard' && dashboardId) {
      const folder = path.startsWith('/dashboard/') ? 'dashboard' : 'dashboards';
      const kept = new URLSearchParams([...params].filter(([name]) => name === 'publicId'));
      const steps = follow([{ params: {} }], { ...action, replaces: true }, entity, '');
      open(`/${folder}/${encodeURIComponent(dashboardId)}`, steps, kept);
    }
    if (opens === 'url' && isSafeLink(url)) {
      if (url.startsWith('/')) navigate(url);
      else window.open(url, '_blank', 'noopener,noreferrer');
    }
  };
  const choiceFor = (aliasId: string): EntityRef | undefined => {
    const [entityType, id] = params.get(`alias.${aliasId}`)?.split(':') ?? [];
    return entityRef.safeParse({ entityType, id }).data;
  };
  const asChanged = (stored: Filter): Filter => {
    const keyFilters = parseOrText(params.get(`filter.${stored.id}`) ?? '');
    return (stored.editable && filter.safeParse({ ...stored, keyFilters }).data) || stored;
  };
  return {
    setFilter: (filterId, keyFilters) =>
      change({ [`filter.${filterId}`]: JSON.stringify(keyFilters) }),
    trail,
    goTo,
    setWindow: ({ range, aggregation }) =>
      change({
        ...(range && { range: typeof range === 'string' ? range : JSON.stringify(range) }),
        ...(aggregation && { agg: aggregation }),
      }),
    choose: (aliasId, { entityType, id }) =>
      change({ [`alias.${aliasId}`]: `${entityType}:${id}` }),
    view: {
      dashboard: { ...dashboard, filters: dashboard.filters.map(asChanged) },
      state: stateOf(dashboard, step.id),
      step,
      window: windowOf(chosenWindow ?? {}, windowOf(dashboard, DEFAULT_WINDOW)),
      choices: Object.fromEntries(dashboard.aliases.map(({ id }) => [id, choiceFor(id)])),
      run,
      outerStates: [],
    },
  };
}
