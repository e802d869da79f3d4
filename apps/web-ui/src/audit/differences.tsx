import type { ReactNode } from 'react';
import type { EntityRef } from '../api/entities.js';
import { EntityLink } from '../entities/entity-link.js';
import { DataTable, humanize } from '../ui/index.js';

export interface Difference {
  path: string[];
  from?: unknown;
  to?: unknown;
}

function fieldOf({ path }: Difference): string {
  return path
    .filter((part, index) => part !== 'additionalInfo' || index === path.length - 1)
    .map((part) =>
      /^\d+$/.test(part) ? String(Number(part) + 1) : humanize(part.replace(/(?<=[a-z])Id$/, '')),
    )
    .join(' › ');
}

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
      keyOf={({ path }) => JSON.stringify(path)}
      columns={[
        { title: 'Changed', cell: fieldOf },
        { title: 'Before', cell: ({ from }) => valueOf(from) },
        { title: 'After', cell: ({ to }) => valueOf(to) },
      ]}
    />
  );
}
