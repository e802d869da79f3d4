import { Select, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { optionsOf } from '../forms/index.js';
import { DataTable, Titled } from '../ui/index.js';
import { type Column, type Importable, needsKey, type Preview, TARGETS } from './mapping.js';

const VALUE_TYPES = { AUTOMATIC: 'Automatic', TEXT: 'Text', NUMBER: 'Number' };

interface Props {
  noun: Importable;
  found: Preview['columns'];
  columns: Column[];
  onChange: (columns: Column[]) => void;
}

export function ColumnTable({ noun, found, columns, onChange }: Props): ReactNode {
  const nameOf = (index: number): string => found[index]?.heading || `Column ${index + 1}`;
  const change = (index: number, members: Partial<Column>): void =>
    onChange(columns.map((column, at) => (at === index ? { ...column, ...members } : column)));
  return (
    <DataTable
      label="Columns"
      rows={[...columns.entries()]}
      keyOf={([index]) => String(index)}
      columns={[
        {
          title: 'Column',
          cell: ([index]) => (
            <Titled
              title={<span className="row-lead">{nameOf(index)}</span>}
              note={found[index]?.samples.map((cell) => cell.slice(0, 30)).join(' · ')}
            />
          ),
        },
        {
          title: 'Becomes',
          cell: ([index, { type }]) => (
            <Select
              miw={130}
              aria-label={`${nameOf(index)} becomes`}
              allowDeselect={false}
              data={optionsOf(TARGETS[noun])}
              value={type}
              onChange={(picked) => picked && change(index, { type: picked })}
            />
          ),
        },
        {
          title: 'Key',
          cell: ([index, column]) =>
            needsKey(column) && (
              <TextInput
                miw={100}
                aria-label={`Key of ${nameOf(index)}`}
                required
                value={column.key ?? ''}
                onChange={(event) => change(index, { key: event.target.value })}
              />
            ),
        },
        {
          title: 'Holds',
          cell: ([index, column]) =>
            needsKey(column) && (
              <Select
                w={125}
                aria-label={`${nameOf(index)} holds`}
                allowDeselect={false}
                data={optionsOf(VALUE_TYPES)}
                value={column.valueType ?? 'AUTOMATIC'}
                onChange={(picked) =>
                  change(index, { valueType: picked === 'AUTOMATIC' ? null : picked })
                }
              />
            ),
        },
      ]}
    />
  );
}
