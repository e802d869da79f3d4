import { Stack, Text } from '@mantine/core';
import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { type EntityRef, pathOf } from '../api/entities.js';
import type { ItemOf } from '../api/operations.js';
import { spanOf, WINDOW_LABELS, WINDOW_NAMES } from '../charts/range.js';
import { EntityLink } from '../entities/entity-link.js';
import { optionsOf } from '../forms/index.js';
import {
  CodeBlock,
  Dialog,
  Empty,
  Facts,
  Filter,
  humanize,
  oneOf,
  openDialog,
  PagedList,
  Problem,
  Tag,
  Time,
  useUrlState,
} from '../ui/index.js';
import { Differences } from './differences.js';
import { type ActionData, namedTypeOf, noteOnChanges } from './wording.js';

type Entry = ItemOf<'/api/audit/logs'>;

function authorOf({ userName, impersonatorName }: Entry): string {
  return impersonatorName ? `${impersonatorName} as ${userName}` : userName;
}

export function AuditList({ entity }: { entity?: EntityRef }): ReactNode {
  const period = oneOf(WINDOW_NAMES, useUrlState()[0].get('range'));
  return (
    <PagedList
      label="Audit log"
      load={(page) => {
        const link = { ...page, startTime: period && spanOf(period, Date.now()).from };
        return entity
          ? api.page('/api/audit/logs/entity/{entityType}/{entityId}', {
              ...link,
              ...pathOf(entity),
            })
          : api.page('/api/audit/logs', link);
      }}
      filters={<Filter name="range" label="Period" options={optionsOf(WINDOW_LABELS)} />}
      onOpen={(entry) => openDialog(<EntryDialog entry={entry} />)}
      empty={
        <Empty icon={ScrollText} title="Nothing was recorded">
          Each change and each login is listed here, with who made it.
        </Empty>
      }
      columns={[
        {
          title: 'Action',
          cell: (entry) => (
            <>
              {humanize(entry.actionType)}{' '}
              {entry.actionStatus === 'FAILURE' && <Tag color="red">Failed</Tag>}
              {entity && namedTypeOf(entry) !== entity.entityType && (
                <span className="subline">
                  {humanize(namedTypeOf(entry))} {entry.entityName}
                </span>
              )}
            </>
          ),
        },
        !entity && {
          title: 'Entity',
          cell: (entry) => (
            <>
              {entry.entityName}
              <span className="subline">{humanize(namedTypeOf(entry))}</span>
            </>
          ),
        },
        { title: 'User', minor: true, cell: authorOf },
        {
          title: 'Time',
          sort: 'createdTime',
          cell: ({ createdTime }) => <Time ts={createdTime} />,
        },
      ]}
    />
  );
}

function EntryDialog({ entry }: { entry: Entry }): ReactNode {
  const actionData: ActionData = entry.actionData ?? {};
  const { changes = [], changesTruncated, truncated, entityType, ...rest } = actionData;
  const note = noteOnChanges(actionData);
  const namedType = namedTypeOf(entry);
  const isOwn = namedType === entry.entityId.entityType;
  const data = JSON.stringify(rest, null, 2);
  return (
    <Dialog title={humanize(entry.actionType)} size="lg">
      <Stack>
        <Facts
          of={{
            ...(!isOwn && { [humanize(namedType)]: entry.entityName }),
            [humanize(entry.entityId.entityType)]: (
              <EntityLink entity={entry.entityId} name={isOwn ? entry.entityName : undefined} />
            ),
            By: authorOf(entry),
            Time: <Time ts={entry.createdTime} />,
          }}
        />
        <Problem error={entry.actionFailureDetails} />
        {changes.length > 0 && <Differences of={changes} />}
        {note && <Text size="sm">{note}</Text>}
        {data !== '{}' && (
          <CodeBlock titled label="Data">
            {data}
          </CodeBlock>
        )}
      </Stack>
    </Dialog>
  );
}
