import { Building2, Download, Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Dashboard } from '../api/entities.js';
import { perform } from '../api/queries.js';
import { renameAction } from '../entities/named.js';
import { byId, EntityField, FormDialog, ListField } from '../forms/index.js';
import { type Actions, deleteAction, openDialog, saveJson } from '../ui/index.js';

export function dashboardActions(
  dashboard: Dashboard,
  canManage: boolean,
  onDeleted?: () => void,
): Actions {
  const target = { dashboardId: dashboard.id.id };
  // A list's row comes without the configuration.
  const whole = (): Promise<Dashboard> => api.get('/api/dashboard/{dashboardId}', target);
  const download = async (isOriginal: boolean): Promise<void> => {
    const {
      title,
      image,
      mobileHide,
      mobileOrder,
      configuration: own,
      resources,
    } = await api.get('/api/dashboard/{dashboardId}', { ...target, includeResources: 'true' });
    const configuration = isOriginal ? own?.original : own;
    saveJson(title, {
      title,
      name: title,
      image,
      mobileHide,
      mobileOrder,
      configuration,
      resources,
    });
  };
  const share = async (): Promise<void> => {
    const { PublicLinkDialog } = await import('./public-link-dialog.js');
    openDialog(<PublicLinkDialog {...target} />);
  };
  return [
    canManage &&
      renameAction(dashboard.title, async (title) =>
        api.post('/api/dashboard', {}, { ...(await whole()), title }),
      ),
    canManage && {
      label: 'Assign to customers',
      icon: Building2,
      run: () => openDialog(<AssignDialog dashboard={dashboard} />),
    },
    canManage && { label: 'Public link', icon: Globe, run: () => perform(share()) },
    { label: 'Export', icon: Download, run: () => perform(download(false)) },
    dashboard.configuration?.original !== undefined && {
      label: 'Export ThingsBoard’s original',
      icon: Download,
      run: () => perform(download(true)),
    },
    canManage &&
      deleteAction(dashboard.title, () =>
        api.delete('/api/dashboard/{dashboardId}', target).then(onDeleted),
      ),
  ];
}

function AssignDialog({
  dashboard: { id, title, assignedCustomers },
}: {
  dashboard: Dashboard;
}): ReactNode {
  const initial: (string | null)[] = assignedCustomers?.map(({ customerId }) => customerId.id) ?? [
    null,
  ];
  const save = (ids: typeof initial): Promise<unknown> =>
    api.post('/api/dashboard/{dashboardId}/customers', { dashboardId: id.id }, [
      ...new Set(ids.filter((each) => each !== null)),
    ]);
  return (
    <FormDialog title={`Assign ${title}`} initial={initial} save={save}>
      {(form) => (
        <>
          <span className="faint">
            A customer’s users can open it. Its widgets show them only the devices and assets that
            are assigned to that customer too.
          </span>
          <ListField<string | null> noun="customer" blank={() => null} of={form}>
            {(customer) => <EntityField label="Customer" type="CUSTOMER" of={byId(customer)} />}
          </ListField>
        </>
      )}
    </FormDialog>
  );
}

export const customersOf = ({ assignedCustomers }: Dashboard): string =>
  assignedCustomers?.map(({ title }) => title).join(', ') ?? '';
