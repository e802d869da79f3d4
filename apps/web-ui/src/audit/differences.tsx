import type { ReactNode } from 'react';
import type { EntityRef } from '../api/entities.js';
import { EntityLink } from '../entities/entity-link.js';
import { DataTable } from '../ui/index.js';
import { type Difference, fieldOf } from './wording.js';

function valueOf(value: unknown): ReactNode {
  if (value === undefined) return <i>Not recorded</i>;
  if (value === null || value === '') return null;
  if (typeof value === 'object' && 'entityType' in value && 'id' in value)
    return <EntityLink entity={value as EntityRef} />;
  return <span className="wrap">{typeof value === 'string' ? value : JSON.stringify(value)}</span>;
}

export function Differences({ of }: { of: readonly Difference[] }): ReactNode {
  return (
    <DataTable
      label="Changes"
      rows={of}
      keyOf={(difference) => String(of.indexOf(difference))}
      columns={[
        { title: 'Changed', cell: fieldOf },
        { title: 'Before', cell: ({ from }) => valueOf(from) },
        { title: 'After', cell: ({ to }) => valueOf(to) },
      ]}
    />
  );
}
