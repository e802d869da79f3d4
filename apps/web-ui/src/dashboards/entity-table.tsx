import { Pagination } from '@mantine/core';
import { Table2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Answer } from '../api/operations.js';
import { EntityLink } from '../entities/entity-link.js';
import { useLive } from '../live/use-live.js';
import { DataTable, Empty, Loaded } from '../ui/index.js';
import { entityFilterOf, type Profile, profileOf, useProfiles } from './profile-names.js';
import type { Widget } from './widget-model.js';

type Found = Answer<'post', '/api/entitiesQuery/find'>;
type Entity = Found['data'][number];

interface Frame {
  data: Found | null;
  update: Entity[] | null;
}

const PAGE_SIZE = 20;
const NAME = { type: 'ENTITY_FIELD', key: 'name' };

function foldPage(before: Found | undefined, { data, update }: Frame): Found | undefined {
  const page = data ?? before;
  const updated = (entity: Entity): Entity => {
    const values = update?.find(({ entityId }) => entityId.id === entity.entityId.id)?.latest
      .TIME_SERIES;
    return values
      ? {
          ...entity,
          latest: { ...entity.latest, TIME_SERIES: { ...entity.latest.TIME_SERIES, ...values } },
        }
      : entity;
  };
  return page && { ...page, data: page.data.map(updated) };
}

export function EntityTable({ widget }: { widget: Widget }): ReactNode {
  const profiles = useProfiles(widget, Boolean(widget.profile));
  if (!widget.profile) return <Rows widget={widget} />;
  return (
    <Loaded from={profiles}>
      {(all) => {
        const profile = profileOf(widget, all);
        return profile ? (
          <Rows widget={widget} profile={profile} />
        ) : (
          <Empty icon={Table2} title={`There is no profile “${widget.profile ?? ''}”`} />
        );
      }}
    </Loaded>
  );
}

/** Each user sees those of the entities that they may. */
function Rows({ widget, profile }: { widget: Widget; profile?: Profile }): ReactNode {
  const [page, setPage] = useState(0);
  const keys = widget.keys.map((key) => ({ type: 'TIME_SERIES', key }));
  const query = {
    entityFilter: entityFilterOf(widget, profile),
    entityFields: [NAME],
    latestValues: keys,
    pageLink: {
      page,
      pageSize: PAGE_SIZE,
      dynamic: true,
      sortOrder: { key: NAME, direction: 'ASC' },
    },
  };
  return (
    <Loaded
      from={useLive<Frame, Found | undefined>(
        { type: 'ENTITY_DATA', query, latestCmd: { keys } },
        foldPage,
      )}
    >
      {({ data, totalPages, totalElements }) =>
        totalElements === 0 ? (
          <Empty icon={Table2} title={`No ${widget.entityType.toLowerCase()}s`} />
        ) : (
          <>
            <DataTable
              label="Entities"
              rows={data}
              keyOf={({ entityId }) => entityId.id}
              columns={[
                {
                  title: 'Name',
                  cell: ({ entityId, latest }) => (
                    <EntityLink entity={entityId} name={latest.ENTITY_FIELD?.name?.value} />
                  ),
                },
                ...widget.keys.map((key) => ({
                  title: key,
                  numeric: true,
                  cell: ({ latest }: Entity) => latest.TIME_SERIES?.[key]?.value,
                })),
              ]}
            />
            <Pagination
              size="xs"
              p="xs"
              hideWithOnePage
              withControls={false}
              total={totalPages}
              value={page + 1}
              onChange={(to) => setPage(to - 1)}
            />
          </>
        )
      }
    </Loaded>
  );
}
