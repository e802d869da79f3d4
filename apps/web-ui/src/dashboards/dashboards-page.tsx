import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { perform } from '../api/queries.js';
import { AddNamedButton } from '../entities/named.js';
import { useUser } from '../shell/user.js';
import { ActionButtons, chooseFile, Page } from '../ui/index.js';
import { DashboardList } from './dashboard-list.js';
import { Shortcuts } from './stars.js';

async function create(title: string): Promise<string> {
  return `/dashboards/${(await api.post('/api/dashboard', {}, { title })).id.id}?edit=true`;
}

async function importChosen(): Promise<void> {
  const file = await chooseFile('.json');
  await (await import('./import-dialog.js')).importFile(file);
}

export default function DashboardsPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && <AddNamedButton noun="dashboard" create={create} />;
  return (
    <Page
      title="Dashboards"
      actions={
        canManage && (
          <>
            <ActionButtons
              actions={[{ label: 'Import', icon: Upload, run: () => perform(importChosen()) }]}
            />
            {add}
          </>
        )
      }
    >
      <Shortcuts />
      <DashboardList addButton={add} />
    </Page>
  );
}
