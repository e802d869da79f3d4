import { Group } from '@mantine/core';
import { Database, Grid3x3, Hourglass, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answer } from '../api/operations.js';
import { useApi } from '../api/queries.js';
import {
  DataTable,
  Figure,
  formatBytes,
  formatNumber,
  Loaded,
  Page,
  Panel,
  Problem,
  Tag,
  Titled,
  useUrlState,
} from '../ui/index.js';
import './cluster.css';

type Cluster = Answer<'get', '/api/cluster'>;
type Partition = Cluster['partitions'][number];

const lagOf = (partitions: readonly Partition[]): number =>
  partitions.reduce((sum, { lag }) => sum + (lag ?? 0), 0);
const queueOf = ({ topic }: Partition): string => topic.replace(/\.\d+$/, '');

export default function ClusterPage(): ReactNode {
  const cluster = useApi('/api/cluster', {}, { refetchInterval: 3000 });
  return (
    <Page title="Cluster">
      {cluster.data && <Problem error={cluster.error} />}
      <Loaded from={cluster}>
        {(loaded) => (
          <>
            <Figures {...loaded} />
            <Members {...loaded} />
            <Partitions {...loaded} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ members, partitions }: Cluster): ReactNode {
  const sizes = useApi('/api/storage', {}, { refetchInterval: 30_000 }).data;
  const unowned = partitions.filter(({ owner }) => owner === null).length;
  const isBrokerAway = partitions.some(({ lag }) => lag === null);
  return (
    <div className="figures">
      <Figure icon={Server} label="Members" value={members.length} note="alive now" />
      <Figure
        icon={Grid3x3}
        label="Partitions"
        value={partitions.length}
        note={unowned ? `${unowned} without an owner` : 'each has an owner'}
        isAlarming={unowned > 0}
      />
      <Figure
        icon={Hourglass}
        label="Lag"
        value={isBrokerAway ? '—' : lagOf(partitions)}
        note={isBrokerAway ? 'the broker does not answer' : 'messages not yet processed'}
        isAlarming={isBrokerAway}
      />
      <Figure
        icon={Database}
        label="Time series"
        value={sizes && formatBytes(sizes.headBytes + sizes.chunkBytes + sizes.latestBytes)}
        note="on disk"
      />
    </div>
  );
}

function Members({ members, partitions }: Cluster): ReactNode {
  const owned = Map.groupBy(partitions, ({ owner }) => owner);
  return (
    <Panel flush title="Members">
      <DataTable
        label="Members"
        rows={members}
        keyOf={({ serviceId }) => serviceId}
        columns={[
          {
            title: 'Service',
            cell: ({ serviceId, tenantId }) => (
              <Titled
                title={<span className="row-lead">{serviceId}</span>}
                note={tenantId && `Dedicated to tenant ${tenantId}`}
              />
            ),
          },
          {
            title: 'Roles',
            minor: true,
            cell: ({ roles, transports }) => (
              <Group gap={4}>
                {[...roles, ...transports].map((role) => (
                  <Tag key={role}>{role}</Tag>
                ))}
              </Group>
            ),
          },
          {
            title: 'Partitions',
            numeric: true,
            cell: ({ serviceId }) => owned.get(serviceId)?.length,
          },
          {
            title: 'Lag',
            numeric: true,
            cell: ({ serviceId }) =>
              owned.has(serviceId) && formatNumber(lagOf(owned.get(serviceId) ?? [])),
          },
        ]}
      />
    </Panel>
  );
}

function Partitions({ partitions }: Cluster): ReactNode {
  const [params, change] = useUrlState();
  const queues = Map.groupBy(partitions, queueOf);
  const chosen = params.get('queue') ?? [...queues.keys()][0] ?? '';
  const stateOf = ({ owner, lag }: Partition): string | undefined =>
    owner === null ? 'unowned' : lag ? 'lagging' : undefined;
  return (
    <div className="split">
      <Panel flush title="Topics">
        <DataTable
          label="Topics"
          rows={[...queues]}
          keyOf={([name]) => name}
          currentKey={chosen}
          onOpen={([queue]) => change({ queue })}
          columns={[
            { title: 'Topic', cell: ([name]) => <span className="wrap">{name}</span> },
            {
              title: 'Partitions',
              cell: ([, all]) => (
                <span className="partitions" role="img" aria-label={String(all.length)}>
                  {all.map((each) => (
                    <i key={each.topic} data-state={stateOf(each)} />
                  ))}
                </span>
              ),
            },
            { title: 'Lag', numeric: true, cell: ([, all]) => formatNumber(lagOf(all)) },
          ]}
        />
      </Panel>
      <Panel flush title={chosen}>
        <DataTable
          label="Partitions"
          rows={queues.get(chosen) ?? []}
          keyOf={({ topic }) => topic}
          columns={[
            { title: 'Partition', cell: ({ topic }) => topic.slice(chosen.length + 1) || '0' },
            { title: 'Owner', cell: ({ owner }) => owner ?? <Tag color="red">None</Tag> },
            { title: 'Lag', numeric: true, cell: ({ lag }) => lag !== null && formatNumber(lag) },
          ]}
        />
      </Panel>
    </div>
  );
}
