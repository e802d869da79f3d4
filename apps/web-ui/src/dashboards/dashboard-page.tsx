import { readConfiguration } from '@thornbill/dashboards';
import { FileQuestion } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useApi } from '../api/queries.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import { ActionMenu, Empty, Loaded, Page, Panel, useIdParam, useUrlState } from '../ui/index.js';
import type { Dashboard } from '../api/entities.js';
import { deferred } from '../ui/deferred.js';
import { dashboardActions } from './dashboards.js';
import { LIST, Viewer } from './view/viewer.js';

const Editor = deferred(() => import('./editor/editor.js'));

/** A screen on a wall follows its owner's edits within this time. */
const REFRESH_MS = 5 * 60_000;

interface Props {
  /** By default, that in the address. */
  dashboardId?: string;
  hidesToolbar?: boolean;
}

export default function DashboardPage({ dashboardId, hidesToolbar }: Props): ReactNode {
  const inAddress = useIdParam();
  const target = { dashboardId: dashboardId ?? inAddress };
  return (
    <Loaded from={useApi('/api/dashboard/{dashboardId}', target, { refetchInterval: REFRESH_MS })}>
      {(stored) => <Opened key={stored.id.id} {...{ stored, hidesToolbar }} />}
    </Loaded>
  );
}

function Opened({ stored, hidesToolbar }: Props & { stored: Dashboard }): ReactNode {
  const { canManage, isTenantAdmin } = useUser();
  const [params, change] = useUrlState();
  const read = useMemo(() => readConfiguration(stored.configuration), [stored.configuration]);
  if ('cause' in read)
    return (
      <Page
        title={stored.title}
        parent={LIST}
        actions={
          isTenantAdmin && (
            <ActionMenu
              large
              label="Dashboard actions"
              actions={dashboardActions(stored, canManage, () => navigate(LIST.href))}
            />
          )
        }
      >
        <Panel flush>
          <Empty icon={FileQuestion} title="This dashboard cannot be shown">
            {read.cause} It is kept exactly as it was stored.
          </Empty>
        </Panel>
      </Page>
    );
  return canManage && params.has('edit') ? (
    <Editor stored={stored} dashboard={read.dashboard} close={() => change({ edit: null })} />
  ) : (
    <Viewer {...{ stored, hidesToolbar }} {...read} />
  );
}
