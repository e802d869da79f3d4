import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { perform } from '../api/queries.js';
import { AddNamedButton } from '../entities/named.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import { ActionButtons, chooseFile, Page, readJsonObject } from '../ui/index.js';
import { DashboardList } from './dashboard-list.js';

async function create(title: string, configuration?: Record<string, unknown>): Promise<string> {
  return `/dashboards/${(await api.post('/api/dashboard', {}, { title, configuration })).id.id}`;
}

async function importFile(): Promise<void> {
  const file = await chooseFile('.json');
  const { title, configuration } = await readJsonObject(file);
  if (typeof title !== 'string' || typeof configuration !== 'object')
    throw new Error(`${file.name} is not a dashboard: it needs a title and a configuration.`);
  navigate(await create(title, { ...configuration }));
}

export default function DashboardsPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddNamedButton noun="dashboard" create={async (title) => `${await create(title)}?edit=true`} />
  );
  return (
    <Page
      title="Dashboards"
      actions={
        canManage && (
          <>
            <ActionButtons
              actions={[{ label: 'Import', icon: Upload, run: () => perform(importFile()) }]}
            />
            {add}
          </>
        )
      }
    >
      <DashboardList addButton={add} />
    </Page>
  );
}
