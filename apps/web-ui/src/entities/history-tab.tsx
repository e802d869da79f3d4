import { Button, Group, MultiSelect, Select } from '@mantine/core';
import { ChartLine, Download, ZoomIn, ZoomOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { type EntityRef, pathOf } from '../api/entities.js';
import { SeriesChart } from '../charts/chart.js';
import {
  type Aggregation,
  AGGREGATIONS,
  isAdditive,
  labelOf,
  type Range,
  type Span,
  spanOf,
  WINDOW_LABELS,
  WINDOW_NAMES,
} from '../charts/range.js';
import { SpanDialog } from '../charts/span-dialog.js';
import { ChoiceField, FormDialog, optionsOf, SwitchField } from '../forms/index.js';
import { useReadings } from '../live/values.js';
import {
  Empty,
  IconButton,
  Loaded,
  oneOf,
  openDialog,
  Panel,
  saveFile,
  useUrlState,
} from '../ui/index.js';
import { numericKeys, rowsOf } from './live-values.js';

const FIRST_CHARTS = 3;
const LEAST_SPAN_MS = 1000;

export function HistoryTab({ entity, name }: { entity: EntityRef; name: string }): ReactNode {
  const latest = useReadings(entity);
  return (
    <Loaded from={latest}>
      {(readings) =>
        readings.size === 0 ? (
          <Panel flush>
            <Empty icon={ChartLine} title="No history yet">
              Each time series that is stored can be charted and exported here.
            </Empty>
          </Panel>
        ) : (
          <Charts
            entity={entity}
            name={name}
            allKeys={rowsOf(readings).map(({ key }) => key)}
            firstKeys={numericKeys(readings).slice(0, FIRST_CHARTS)}
          />
        )
      }
    </Loaded>
  );
}

function Charts({
  entity,
  name,
  allKeys,
  firstKeys,
}: {
  entity: EntityRef;
  name: string;
  allKeys: string[];
  firstKeys: string[];
}): ReactNode {
  const [params, change] = useUrlState();
  const keys = params.has('key') || params.has('picked') ? params.getAll('key') : firstKeys;
  const aggregation =
    oneOf(Object.keys(AGGREGATIONS) as Aggregation[], params.get('agg')) ?? 'AUTO';
  const [from, to] = [Number(params.get('from')), Number(params.get('to'))];
  const range: Range =
    to > from ? { from, to } : (oneOf(WINDOW_NAMES, params.get('range')) ?? '1h');

  const show = (span: Span): void => change({ ...span, range: null });
  const zoom = (factor: number): void => {
    const span = spanOf(range, Date.now());
    const width = Math.round(Math.max((span.to - span.from) * factor, LEAST_SPAN_MS));
    const end = Math.min(
      Math.round((span.from + span.to + width) / 2),
      Math.max(Date.now(), span.to),
    );
    show({ from: end - width, to: end });
  };
  const pickRange = (value: string | null): void => {
    if (value === 'custom')
      openDialog(<SpanDialog span={spanOf(range, Date.now())} onPick={show} />);
    else change({ range: value, from: null, to: null });
  };

  return (
    <section className="panel">
      <div className="toolbar">
        <MultiSelect
          aria-label="Keys"
          placeholder={keys.length === 0 ? 'Choose keys' : undefined}
          flex="1 1 260px"
          searchable
          limit={100}
          maxValues={12}
          data={allKeys}
          value={keys}
          onChange={(key) => change({ key, picked: key.length === 0 ? 'none' : null })}
        />
        <Select
          className="filter"
          aria-label="Range"
          allowDeselect={false}
          maxDropdownHeight={360}
          data={[...optionsOf(WINDOW_LABELS), { value: 'custom', label: 'Custom…' }]}
          value={typeof range === 'string' ? range : 'custom'}
          onOptionSubmit={pickRange}
        />
        <Select
          className="filter"
          aria-label="Aggregation"
          allowDeselect={false}
          maxDropdownHeight={360}
          data={optionsOf(AGGREGATIONS)}
          value={aggregation}
          onChange={(agg) => change({ agg })}
        />
        <Group gap={8}>
          <IconButton
            variant="default"
            repeats
            icon={ZoomIn}
            label="Zoom in"
            onClick={() => zoom(0.5)}
          />
          <IconButton
            variant="default"
            repeats
            icon={ZoomOut}
            label="Zoom out"
            onClick={() => zoom(2)}
          />
          <Button
            variant="default"
            leftSection={<Download size={15} />}
            onClick={() => openDialog(<ExportDialog {...{ entity, name, keys, range }} />)}
          >
            Export
          </Button>
        </Group>
      </div>
      {keys.length === 0 && <Empty icon={ChartLine} title="Choose a key to chart" />}
      {keys.length > 0 && (
        <div className="panel-body">
          {keys.map((key, index) => (
            <SeriesChart
              key={key}
              {...{ entity, range, aggregation }}
              seriesKey={key}
              firstColor={index}
              height={keys.length === 1 ? 400 : 200}
              kind={isAdditive(aggregation) ? 'bar' : 'line'}
              onZoom={show}
            />
          ))}
        </div>
      )}
      <footer className="list-foot subline">
        {typeof range === 'string' ? 'Live' : labelOf(range)}. Drag over a chart to zoom in.
      </footer>
    </section>
  );
}

const FORMATS = { ',': 'CSV, with commas', ';': 'CSV, with semicolons', jsonl: 'JSON lines' };

function ExportDialog({
  entity,
  name,
  keys,
  range,
}: {
  entity: EntityRef;
  name: string;
  keys: string[];
  range: Range;
}): ReactNode {
  const initial = {
    format: ',' as keyof typeof FORMATS,
    allKeys: keys.length === 0,
    allTime: false,
  };
  const download = async ({ format, allKeys, allTime }: typeof initial): Promise<void> => {
    const { from, to } = spanOf(range, Date.now());
    const response = await api.raw(
      'get',
      '/api/plugins/telemetry/{entityType}/{entityId}/values/timeseries/export',
      {
        ...pathOf(entity),
        ...(!allKeys && { key: keys }),
        ...(!allTime && { startTs: from, endTs: to }),
        ...(format === 'jsonl' ? { format } : { delimiter: format }),
      },
    );
    saveFile(`${name}.${format === 'jsonl' ? format : 'csv'}`, await response.blob());
  };
  return (
    <FormDialog title="Export history" verb="Export" initial={initial} save={download}>
      {(form) => (
        <>
          <ChoiceField
            label="Format"
            description="Every stored point is exported, without aggregation."
            first
            choices={FORMATS}
            of={form.at('format')}
          />
          <SwitchField
            label="All keys, not only the charted ones"
            disabled={keys.length === 0}
            of={form.at('allKeys')}
          />
          <SwitchField label="All time, not only this range" of={form.at('allTime')} />
        </>
      )}
    </FormDialog>
  );
}
