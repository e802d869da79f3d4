import { Pagination, Select, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { optionsOf } from '../forms/index.js';
import { DataTable, formatNumber, humanize, Panel, Tag, Titled } from '../ui/index.js';
import { type Preview, TARGETS } from './mapping.js';

export const PAGE_SIZE = 25;

type Row = Preview['rows'][number];

export interface RowChoice {
  outcome: Row['outcome'] | null;
  page: number;
}

const OUTCOMES = { CREATED: 'Create', UPDATED: 'Update', FAILED: 'Fail' };
const COLORS = { CREATED: 'green', UPDATED: 'blue', FAILED: 'red' };

function changeText({ type, key, from, to }: Row['changes'][number]): string {
  if (type === 'CREDENTIALS')
    return `Credentials: ${from ? `${humanize(from)} → new ` : ''}${humanize(to).toLowerCase()}`;
  return `${key ?? TARGETS.device[type] ?? type}: ${from === undefined ? '' : `${from} → `}${to}`;
}

function summaryOf({ outcome, changes, message }: Row): ReactNode {
  if (outcome === 'FAILED') return message;
  const none = outcome === 'UPDATED' && 'Nothing changes';
  return (
    <Titled
      title={<span className="wrap">{changes.map(changeText).join(' · ') || none}</span>}
      note={message}
    />
  );
}

interface Props {
  preview: Preview;
  isStale: boolean;
  choice: RowChoice;
  choose: (choice: RowChoice) => void;
}

export function PreviewedRows({ preview, isStale, choice, choose }: Props): ReactNode {
  const { created, updated, errors, totalRows, rows } = preview;
  const counts = { CREATED: created, UPDATED: updated, FAILED: errors };
  const listed = choice.outcome ? counts[choice.outcome] : totalRows;
  return (
    <Panel
      flush
      title="Preview"
      description={`${formatNumber(created)} to create, ${formatNumber(updated)} to update, ${formatNumber(errors)} would fail`}
      actions={
        <Select
          w={140}
          aria-label="Rows to show"
          placeholder="All rows"
          clearable
          data={optionsOf(OUTCOMES)}
          value={choice.outcome}
          onChange={(outcome) => choose({ outcome, page: 1 })}
        />
      }
    >
      <div aria-busy={isStale}>
        <DataTable
          label="Preview"
          rows={rows}
          keyOf={({ line }) => String(line)}
          columns={[
            { title: 'Line', cell: ({ line }) => line },
            { title: 'Name', cell: ({ name }) => name },
            {
              title: 'Would',
              cell: ({ outcome }) => <Tag color={COLORS[outcome]}>{OUTCOMES[outcome]}</Tag>,
            },
            { title: 'Changes', cell: summaryOf },
          ]}
        />
        <footer className="list-foot">
          <Text size="xs" c="dimmed">
            Text is in quotes. Nothing is saved until you import.
          </Text>
          <Pagination
            size="sm"
            total={Math.ceil(listed / PAGE_SIZE)}
            value={choice.page}
            hideWithOnePage
            onChange={(page) => choose({ ...choice, page })}
            getControlProps={(control) => ({ 'aria-label': `${control} page` })}
          />
        </footer>
      </div>
    </Panel>
  );
}
