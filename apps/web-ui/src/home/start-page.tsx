import type { ReactNode } from 'react';
import { useApi } from '../api/queries.js';
import { useUser } from '../shell/user.js';
import { deferred } from '../ui/deferred.js';
import { Loaded } from '../ui/index.js';
import { Overview } from './home-page.js';

const DashboardPage = deferred(() => import('../dashboards/dashboard-page.js'));

/** The user's default dashboard, or else their home dashboard, or else the overview. */
export default function StartPage(): ReactNode {
  const { defaultDashboardId } = useUser().additionalInfo ?? {};
  const home = useApi('/api/dashboard/home/info');
  const dashboardId = typeof defaultDashboardId === 'string' ? defaultDashboardId : '';
  // It may have been deleted, or taken away.
  const own = useApi(
    '/api/dashboard/info/{dashboardId}',
    { dashboardId },
    { enabled: dashboardId !== '' },
  );
  if (dashboardId !== '' && !own.isError)
    return own.data && <DashboardPage dashboardId={dashboardId} />;
  return (
    <Loaded from={home}>
      {(info: typeof home.data | null) =>
        info?.dashboardId ? (
          <DashboardPage
            dashboardId={info.dashboardId.id}
            hidesToolbar={info.hideDashboardToolbar ?? true}
          />
        ) : (
          <Overview />
        )
      }
    </Loaded>
  );
}
