import { useQuery } from '@tanstack/react-query';
import type { EntityRef } from '@thornbill/dashboards';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client.js';
import type { Live } from '../../live/use-live.js';
import { Empty, Failed, formatNumber, Loaded } from '../../ui/index.js';
import type { Row } from '../data/rows.js';
import type { Selection } from '../data/selection.js';
import type { Rows } from '../data/use-rows.js';

/** Shows its children once there is a row, and otherwise says why there is none. */
export function Found({
  from,
  children,
}: {
  from: Live<Rows>;
  children: (rows: Rows, first: Row) => ReactNode;
}): ReactNode {
  return (
    <Loaded from={from}>
      {(found) =>
        found.rows[0] ? children(found, found.rows[0]) : <Nothing of={found.selections[0] ?? {}} />
      }
    </Loaded>
  );
}

export function Nothing({ of: { entityFilter, keyFilters, lack } }: { of: Selection }): ReactNode {
  if (entityFilter?.type === 'singleEntity' && !keyFilters?.length)
    return <Missing entity={entityFilter.singleEntity as EntityRef} />;
  return (
    <Empty icon={SearchX} title={lack ?? (entityFilter ? 'Nothing matches' : 'It has no source')} />
  );
}

/** REST says whether an entity is gone or somebody else's, which a query does not. */
function Missing({ entity: { entityType, id } }: { entity: EntityRef }): ReactNode {
  const { error, isPending } = useQuery({
    queryKey: ['missing entity', entityType, id],
    async queryFn() {
      if (entityType === 'DEVICE') await api.get('/api/device/{deviceId}', { deviceId: id });
      if (entityType === 'ASSET') await api.get('/api/asset/{assetId}', { assetId: id });
      return null;
    },
  });
  if (error) return <Failed error={error} />;
  return !isPending && <Empty icon={SearchX} title="Nothing matches" />;
}

/** For a widget that can draw only so many. */
export function cutNoteOf({ rows, total }: Rows): string | undefined {
  return total > rows.length
    ? `The first ${formatNumber(rows.length)} of ${formatNumber(total)}, by name`
    : undefined;
}
