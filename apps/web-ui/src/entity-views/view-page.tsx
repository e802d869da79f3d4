import type { ReactNode } from 'react';
import type { EntityRef, EntityView } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { EntityLink } from '../entities/entity-link.js';
import { OwnedPage } from '../entities/owned-page.js';
import { useUser } from '../shell/user.js';
import { Loaded, Time, useIdParam } from '../ui/index.js';
import { ATTRIBUTE_LISTS, ViewDialog } from './view-dialog.js';
import { VIEWS } from './view-list.js';

export default function ViewPage(): ReactNode {
  const { isTenantAdmin } = useUser();
  const entity: EntityRef = { entityType: 'ENTITY_VIEW', id: useIdParam() };
  return (
    <Loaded from={useApi('/api/entityView/info/{entityViewId}', { entityViewId: entity.id })}>
      {(view) => (
        <OwnedPage
          kind={VIEWS}
          entity={entity}
          row={view}
          list={{ label: 'Entity views', href: '/entity-views' }}
          editor={<ViewDialog view={view} />}
          facts={{
            Type: view.type,
            Source: isTenantAdmin && <EntityLink entity={view.entityId} />,
            ...whatItShows(view),
          }}
        />
      )}
    </Loaded>
  );
}

function whatItShows({ keys, startTimeMs, endTimeMs }: EntityView): Record<string, ReactNode> {
  const attributes = ATTRIBUTE_LISTS.map(
    ([list, label]) => [label, keys?.attributes?.[list]?.join(', ')] as const,
  );
  return {
    'Time series': keys?.timeseries?.length ? keys.timeseries.join(', ') : 'All',
    ...Object.fromEntries(attributes),
    From: startTimeMs ? <Time ts={startTimeMs} /> : null,
    Until: endTimeMs ? <Time ts={endTimeMs} /> : null,
  };
}
