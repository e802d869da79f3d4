import { HistoryWindows } from '@thornbill/telemetry';
import { Feature } from '../common/feature.js';
import { entityViewKind } from './entity-view.js';
import { EntityViewService } from './entity-view.service.js';
import { LatestCopier } from './latest-copier.js';
import { addSourceTime } from './migrations/add-source-time.js';
import { createEntityViews } from './migrations/create-entity-views.js';
import { ViewCustody } from './view-custody.js';
import { ViewWatch } from './view-watch.js';
import { ViewWindows } from './view-windows.js';

export * from './entity-view.js';
export * from './entity-view.service.js';

export const entityViewsFeature = new Feature({
  kinds: [entityViewKind],
  migrations: [createEntityViews, addSourceTime],
  services: [
    EntityViewService,
    LatestCopier,
    ViewCustody,
    ViewWatch,
    { provide: HistoryWindows, useClass: ViewWindows },
  ],
});
