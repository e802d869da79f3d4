import type { ReactNode } from 'react';
import { ImportButton } from '../import/import-button.js';
import { useUser } from '../shell/user.js';
import { AddButton, openDialog, Page } from '../ui/index.js';
import { DeviceDialog } from './device-dialog.js';
import { DeviceList } from './device-list.js';

export default function DevicesPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddButton onClick={() => openDialog(<DeviceDialog />)}>Add device</AddButton>
  );
  return (
    <Page
      title="Devices"
      actions={
        canManage && (
          <>
            <ImportButton href="/devices/import" />
            {add}
          </>
        )
      }
    >
      <DeviceList addButton={add} />
    </Page>
  );
}
