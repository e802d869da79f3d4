import { TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EntityRef } from '../api/entities.js';
import { SeriesChart } from '../charts/chart.js';
import type { Reading, Readings } from '../live/values.js';
import { Ago, DataTable, isBoolean, numberOf, Panel, useUrlState } from '../ui/index.js';

const MANY_KEYS = 12;

export type KeyRow = Reading & { key: string };

export function rowsOf(readings: Readings): KeyRow[] {
  return [...readings]
    .map(([key, reading]) => ({ key, ...reading }))
    .sort((a, b) => a.key.localeCompare(b.key, undefined, { numeric: true }));
}

/** The keys that can be charted, with numbers before booleans. */
export function numericKeys(readings: Readings): string[] {
  return rowsOf(readings)
    .filter(({ text }) => numberOf(text) !== undefined)
    .sort((a, b) => Number(isBoolean(a.text)) - Number(isBoolean(b.text)))
    .map(({ key }) => key);
}

export function ValueText({ text }: { text: string }): ReactNode {
  return (
    <span className="mono clamp" title={text}>
      {text === '' ? '""' : text}
    </span>
  );
}

/** The latest value of each key, and a live chart of the one that is chosen. */
export function LiveValues({
  entity,
  readings,
  stacked,
}: {
  entity: EntityRef;
  readings: Readings;
  stacked?: boolean;
}): ReactNode {
  const [params, change] = useUrlState();
  const filter = params.get('q') ?? '';
  const charted = params.get('key') ?? numericKeys(readings)[0];
  return (
    <div
      className="split"
      style={{
        '--columns': stacked || !charted ? 'minmax(0, 1fr)' : 'minmax(0, 5fr) minmax(0, 7fr)',
      }}
    >
      <Panel
        flush
        title="Latest values"
        actions={
          readings.size > MANY_KEYS && (
            <TextInput
              size="xs"
              aria-label="Filter keys"
              placeholder="Filter"
              leftSection={<Search size={13} />}
              value={filter}
              onChange={({ target }) => change({ q: target.value })}
            />
          )
        }
      >
        <DataTable
          label="Latest values"
          rows={rowsOf(readings).filter(({ key }) =>
            key.toLowerCase().includes(filter.toLowerCase()),
          )}
          keyOf={({ key }) => key}
          currentKey={charted}
          onOpen={({ key }) => change({ key })}
          columns={[
            { title: 'Key', cell: ({ key }) => key },
            { title: 'Value', cell: ({ text }) => <ValueText text={text} /> },
            {
              title: 'Updated',
              numeric: true,
              cell: ({ ts }) => (
                <span className="faint">
                  <Ago ts={ts} />
                </span>
              ),
            },
          ]}
        />
      </Panel>
      {charted && (
        <div style={{ position: 'sticky', top: 16 }}>
          <Panel title="Last 15 minutes">
            <SeriesChart
              entity={entity}
              seriesKey={charted}
              range="15m"
              aggregation="AUTO"
              height={stacked ? 220 : 300}
            />
          </Panel>
        </div>
      )}
    </div>
  );
}
