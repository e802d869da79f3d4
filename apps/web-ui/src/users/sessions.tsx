import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { perform } from '../api/queries.js';
import { storeTokens } from '../api/session.js';
import { ActionButtons, Ago, confirm, Empty, PagedList, Tag, Titled } from '../ui/index.js';
import { browserNameOf } from './browser-name.js';

function endOthers(): void {
  confirm({
    title: 'End all other sessions?',
    message: 'Every other browser and program must log in again. API keys keep working.',
    verb: 'End them',
    danger: true,
    run: () => api.delete('/api/auth/sessions', {}).then(storeTokens),
  });
}

export function Sessions(): ReactNode {
  return (
    <PagedList
      label="Sessions"
      searchable={false}
      defaultSort="-renewedTime"
      load={async (link) => {
        const page = await api.page('/api/auth/sessions', link);
        return {
          ...page,
          data: page.data.map((session) => ({ ...session, id: { id: session.id } })),
        };
      }}
      filters={<h2 className="toolbar-title">Where you are logged in</h2>}
      buttons={
        <ActionButtons actions={[{ label: 'End all others', icon: LogOut, run: endOthers }]} />
      }
      empty={<Empty title="No sessions" />}
      columns={[
        {
          title: 'Browser',
          cell: ({ userAgent, isCurrent, clientAddress }) => (
            <Titled
              title={
                <>
                  <span className="row-lead wrap" title={userAgent ?? undefined}>
                    {browserNameOf(userAgent)}
                  </span>{' '}
                  {isCurrent && <Tag color="green">This session</Tag>}
                </>
              }
              note={clientAddress}
            />
          ),
        },
        {
          title: 'Logged in by',
          minor: true,
          cell: ({ impersonatorName, providerName }) =>
            impersonatorName ? `${impersonatorName}, as you` : (providerName ?? 'Password'),
        },
        { title: 'Began', minor: true, cell: ({ createdTime }) => <Ago ts={createdTime} /> },
        { title: 'Last renewed', cell: ({ renewedTime }) => <Ago ts={renewedTime} /> },
      ]}
      actions={({ id, isCurrent }) => [
        !isCurrent && {
          label: 'End session',
          icon: LogOut,
          danger: true,
          run: () =>
            perform(
              api.delete('/api/auth/session/{sessionId}', { sessionId: id.id }),
              'The session has ended',
            ),
        },
      ]}
    />
  );
}
