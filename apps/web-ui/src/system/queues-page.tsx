import { ListOrdered } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { FormDialog } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  AddButton,
  deleteAction,
  editAction,
  Empty,
  openDialog,
  Page,
  PagedList,
  Titled,
} from '../ui/index.js';
import {
  FAILURE_POLICIES,
  newQueue,
  ORDERS,
  QueueFields,
  type QueueSettings,
} from './queue-fields.js';

const RULE_ENGINE = { serviceType: 'TB_RULE_ENGINE' } as const;

export default function QueuesPage(): ReactNode {
  const { canManage } = useUser();
  return (
    <Page
      title="Queues"
      description="Messages wait here for the rule engine. A device profile chooses its queue."
      actions={
        canManage && <AddButton onClick={() => openDialog(<QueueDialog />)}>Add queue</AddButton>
      }
    >
      <PagedList
        label="Queues"
        defaultSort="name"
        load={(link) => api.page('/api/queues', { ...link, ...RULE_ENGINE })}
        onOpen={canManage ? (queue) => openDialog(<QueueDialog queue={queue} />) : undefined}
        empty={<Empty icon={ListOrdered} title="No queues" />}
        columns={[
          {
            title: 'Name',
            sort: 'name',
            cell: ({ name, topic }) => <Titled title={name} note={topic} />,
          },
          {
            title: 'Order',
            minor: true,
            cell: ({ submitStrategy }) => ORDERS[submitStrategy.type],
          },
          {
            title: 'On failure',
            minor: true,
            cell: ({ processingStrategy }) => FAILURE_POLICIES[processingStrategy.type],
          },
          { title: 'Partitions', numeric: true, cell: ({ partitions }) => partitions },
        ]}
        actions={(queue) => [
          canManage && editAction(<QueueDialog queue={queue} />),
          canManage &&
            queue.name !== 'Main' &&
            deleteAction(
              queue.name,
              () => api.delete('/api/queues/{queueId}', { queueId: queue.id.id }),
              'The messages in it are still processed.',
            ),
        ]}
      />
    </Page>
  );
}

function QueueDialog({ queue }: { queue?: QueueSettings }): ReactNode {
  return (
    <FormDialog
      title={queue ? 'Edit queue' : 'Add queue'}
      verb={queue ? 'Save' : 'Add queue'}
      size="lg"
      initial={queue ?? newQueue('')}
      save={(draft) => api.post('/api/queues', RULE_ENGINE, draft)}
    >
      {(form) => <QueueFields of={form} isStored={queue !== undefined} />}
    </FormDialog>
  );
}
