import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { idOrNull } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { type Binding, byId, EntityField, PageForm, SwitchField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { Loaded, Panel } from '../ui/index.js';

interface HomeChoice {
  homeDashboardId?: string | null;
  homeDashboardHideToolbar?: boolean;
}

/** For the `additionalInfo` of a user or a customer. */
export function HomeFields<Info>({
  of,
  description,
}: {
  of: Binding<Info>;
  description: string;
}): ReactNode {
  const choice = of.as<HomeChoice | null>();
  return (
    <>
      <EntityField
        label="Home dashboard"
        type="DASHBOARD"
        description={description}
        of={byId(choice.at('homeDashboardId'))}
      />
      {choice.value?.homeDashboardId && (
        <SwitchField label="Hide its toolbar" of={choice.at('homeDashboardHideToolbar').or(true)} />
      )}
    </>
  );
}

function saveForTenant({
  homeDashboardId,
  homeDashboardHideToolbar,
}: HomeChoice): Promise<unknown> {
  const dashboardId = homeDashboardId ? { entityType: 'DASHBOARD', id: homeDashboardId } : null;
  const home = { dashboardId, hideDashboardToolbar: homeDashboardHideToolbar };
  return api.post('/api/tenant/dashboard/home/info', {}, home);
}

export function TenantHome(): ReactNode {
  const { canManage } = useUser();
  return (
    <div className="narrow">
      <Loaded from={useApi('/api/tenant/dashboard/home/info')}>
        {({ dashboardId, hideDashboardToolbar }) => (
          <PageForm<HomeChoice>
            stored={{
              homeDashboardId: idOrNull(dashboardId),
              homeDashboardHideToolbar: hideDashboardToolbar ?? true,
            }}
            readOnly={!canManage}
            save={saveForTenant}
          >
            {(form) => (
              <Panel title="For all users of the tenant">
                <HomeFields
                  of={form}
                  description="A user’s or a customer’s own choice comes first. A customer’s users get it only if it is assigned to their customer."
                />
              </Panel>
            )}
          </PageForm>
        )}
      </Loaded>
    </div>
  );
}
