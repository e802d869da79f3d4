import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useUser } from '../shell/user.js';
import { Page } from '../ui/index.js';
import { AddUserButton, UserList } from './user-list.js';

export default function UsersPage(): ReactNode {
  return (
    <Page title="Users" actions={useUser().canManage && <AddUserButton />}>
      <UserList mixed load={(link) => api.page('/api/users', link)} />
    </Page>
  );
}
