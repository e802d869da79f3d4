import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { idOrNull } from '../api/entities.js';
import { bulkActions, CUSTOMER, DEVICES, NAME, ownedActions } from '../entities/owned.js';
import { EntityFilter } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { CREATED, Empty, Filter, PagedList, Status, useUrlState } from '../ui/index.js';
import { DeviceDialog } from './device-dialog.js';

const STATES = [
  { value: 'true', label: 'Active' },
  { value: 'false', label: 'Inactive' },
];

export function DeviceStatus({ active }: { active: boolean }): ReactNode {
  return <Status on={active}>{active ? 'Active' : 'Inactive'}</Status>;
}

/** The devices of the given customer, or else all that the user may see. */
export function DeviceList({
  ofCustomer,
  addButton,
}: {
  ofCustomer?: string;
  addButton?: ReactNode;
}): ReactNode {
  const user = useUser();
  const [params] = useUrlState();
  const customerId = ofCustomer ?? idOrNull(user.customerId);
  const filter = { active: params.get('active'), deviceProfileId: params.get('profile') };
  return (
    <PagedList
      label="Devices"
      load={(link) =>
        customerId
          ? api.page('/api/customer/{customerId}/deviceInfos', { ...link, ...filter, customerId })
          : api.page('/api/tenant/deviceInfos', { ...link, ...filter })
      }
      refetchInterval={15_000}
      href={({ id }) => `/devices/${id.id}`}
      filters={
        <>
          <Filter name="active" label="State" options={STATES} />
          <EntityFilter name="profile" label="Profile" type="DEVICE_PROFILE" />
        </>
      }
      columns={[
        NAME,
        { title: 'State', cell: ({ active }) => <DeviceStatus active={active} /> },
        {
          title: 'Profile',
          minor: true,
          sort: 'type',
          cell: ({ deviceProfileName }) => deviceProfileName,
        },
        !customerId && CUSTOMER,
        CREATED,
      ]}
      actions={(device) => ownedActions(DEVICES, device, user, <DeviceDialog device={device} />)}
      bulk={user.canManage && ((devices) => bulkActions(DEVICES, devices))}
      empty={
        filter.active || filter.deviceProfileId ? (
          <Empty icon={Cpu} title="No device matches these filters" />
        ) : (
          <Empty icon={Cpu} title="No devices yet" action={addButton}>
            {customerId
              ? 'Devices show here once they are assigned.'
              : 'Add one to get its credentials and a command that sends its first value.'}
          </Empty>
        )
      }
    />
  );
}
