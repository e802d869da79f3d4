import { Button } from '@mantine/core';
import type { Key, Widget } from '@thornbill/dashboards';
import { ChartColumn, ChartLine, ZoomOut } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { bucketsFor, Chart, noteOf, Plot, seriesOf } from '../../charts/chart.js';
import type { Axis, Drawn, Threshold } from '../../charts/plot-option.js';
import { isAdditive, type Span } from '../../charts/range.js';
import {
  type Binding,
  ChoiceField,
  ChoicesField,
  FieldGroup,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { cssColor, legible, paletteColor, type Scheme } from '../../ui/colors.js';
import { Loaded, numberOf } from '../../ui/index.js';
import { useScheme } from '../../ui/scheme.js';
import { exportHistory } from '../data/export.js';
import { type Line, useHistory } from '../data/use-history.js';
import type { Rows } from '../data/use-rows.js';
import { ColorField, negated, orNone, RangeFields } from '../parts/fields.js';
import { cutNoteOf, Found } from '../parts/found.js';
import { seriesKeysOf, useEntitiesOverTime } from '../parts/over-time.js';
import { MAX_COMPARED, sharesOf } from '../parts/shares.js';
import { useWindow } from '../view/view.js';
import type { Kind } from './kind.js';

type SeriesChart = Widget<'line' | 'bar'>;

const MAX_UNIT_AXES = 3;
const THRESHOLD_COLOR = paletteColor(7);

const common = {
  group: 'Charts',
  size: { w: 6, h: 4 },
  entities: 'many',
  keys: 'many',
  usesTime: () => true,
  preload: Plot.preload,
  takesClicks: true,
  exportCsv: exportHistory,
  KeyForm,
  View,
} as const;

export const line: Kind<'line'> = {
  ...common,
  label: 'Line chart',
  icon: ChartLine,
  Form: ({ form }) => <Form form={form.as()} />,
};

export const bar: Kind<'bar'> = {
  ...common,
  label: 'Bar chart',
  icon: ChartColumn,
  defaults: { aggregation: 'AVG' },
  Form: ({ form }) => <Form form={form.as()} />,
};

/** People count axes from 1. */
function AxisField({ of }: { of: Binding<number | undefined> }): ReactNode {
  const set = (count: number | null): void => of.set(count === null ? undefined : count - 1);
  return (
    <NumberField
      label="Axis"
      placeholder="By its unit"
      integer
      min={1}
      max={8}
      of={{ value: of.value === undefined ? null : of.value + 1, set }}
    />
  );
}

function KeyForm({ of }: { of: Binding<Key> }): ReactNode {
  return (
    <>
      <Row>
        <ChoiceField
          label="Drawn as"
          placeholder="As the chart"
          choices={['line', 'area', 'step', 'points', 'bar']}
          of={of.at('draw')}
          onClear={() => of.at('draw').set(undefined)}
        />
        <AxisField of={of.at('axis')} />
      </Row>
      <SwitchField
        label="A threshold: a line at its latest value"
        of={{
          value: of.value.role === 'threshold',
          set: (is) => of.at('role').set(is ? 'threshold' : undefined),
        }}
      />
    </>
  );
}

function Form({ form }: { form: Binding<Widget<'line'>> }): ReactNode {
  return (
    <>
      <Row>
        <SwitchField label="Show the legend" of={negated(form.at('hidesLegend'))} />
        <SwitchField label="Stack the series" of={form.at('stacked')} />
      </Row>
      <ChoicesField
        label="Figures in the legend"
        placeholder="The last value"
        choices={{ last: 'Last', min: 'Minimum', max: 'Maximum', avg: 'Average', total: 'Total' }}
        of={form.at('legendFigures').as()}
      />
      <FieldGroup label="Thresholds">
        <ListField noun="threshold" blank={() => ({ value: 0 })} of={form.at('thresholds')}>
          {(threshold) => (
            <Row>
              <NumberField label="Value" required of={threshold.at('value')} />
              <ColorField of={orNone(threshold.at('color'))} />
              <AxisField of={threshold.at('axis')} />
            </Row>
          )}
        </ListField>
      </FieldGroup>
      <FieldGroup label="Axes">
        <ListField noun="axis" blank={() => ({})} of={form.at('axes')}>
          {(axis) => (
            <Row>
              <TextField label="Label" of={orNone(axis.at('label'))} />
              <NumberField label="Minimum" of={axis.at('min')} />
              <NumberField label="Maximum" of={axis.at('max')} />
              <SwitchField label="On the right" of={axis.at('right')} />
            </Row>
          )}
        </ListField>
      </FieldGroup>
      <FieldGroup label="States" description="Words for values, which are then drawn as steps.">
        <ListField
          noun="state"
          blank={() => ({ value: form.value.states?.length ?? 0, label: '' })}
          of={form.at('states')}
        >
          {(state) => (
            <Row>
              <TextField label="Word" required of={state.at('label')} />
              <NumberField label="Drawn at" required of={state.at('value')} />
              <TextField
                label="Reading"
                placeholder="That number"
                of={orNone(state.at('reading'))}
              />
            </Row>
          )}
        </ListField>
      </FieldGroup>
      <RangeFields of={form.at('colorRanges')} />
    </>
  );
}

function View({ widget }: { widget: SeriesChart }): ReactNode {
  return (
    <Found from={useEntitiesOverTime(widget, MAX_COMPARED)}>
      {(found) => <Lines widget={widget} found={found} />}
    </Found>
  );
}

function Lines({ widget, found }: { widget: SeriesChart; found: Rows }): ReactNode {
  const scheme = useScheme();
  const { range, aggregation } = useWindow(widget);
  const [zoom, setZoom] = useState<Span>();
  // A zoom ends when the viewer chooses another range.
  const [zoomedIn, setZoomedIn] = useState(JSON.stringify(range));
  if (zoomedIn !== JSON.stringify(range)) {
    setZoomedIn(JSON.stringify(range));
    setZoom(undefined);
  }
  const wanted = found.rows.flatMap((row) =>
    seriesKeysOf(widget, row).map((key) => ({ row, key })),
  );
  const zoomed = zoom ? { ...widget, range: zoom, aggregation, intervalMs: undefined } : widget;
  const history = useHistory(zoomed, wanted, { buckets: bucketsFor(widget.type) });
  const { axes, axisOf } = axesOf(
    widget,
    wanted.map(({ key }) => key),
  );
  return (
    <>
      {zoom && (
        <Button
          className="zoom-out"
          variant="default"
          size="compact-xs"
          leftSection={<ZoomOut size={13} />}
          onClick={() => setZoom(undefined)}
        >
          Reset zoom
        </Button>
      )}
      <Loaded from={history}>
        {(read) => (
          <Chart
            kind={widget.type}
            span={read.span}
            series={drawnOf(widget, read.lines, scheme).map((each, index) => ({
              ...each,
              axis: axisOf(read.lines[index]?.key),
              ...(aggregation === 'COUNT' && { unit: undefined, decimals: 0 }),
            }))}
            axes={axes}
            thresholds={thresholdsOf(widget, found, axisOf, scheme)}
            stacked={widget.stacked}
            isRounded={read.aggregated?.measure === 'AVG'}
            states={
              widget.states?.length
                ? new Map(widget.states.map(({ value, label }) => [value, label]))
                : undefined
            }
            colorRanges={widget.colorRanges?.map((range) => ({
              ...range,
              color: cssColor(range.color) ?? 'gray',
            }))}
            legend={!widget.hidesLegend}
            figures={widget.legendFigures ?? [isAdditive(aggregation) ? 'total' : 'last']}
            note={[cutNoteOf(found), !widget.hidesLegend && noteOf(read)]
              .filter(Boolean)
              .join(' · ')}
            onZoom={setZoom}
          />
        )}
      </Loaded>
    </>
  );
}

function drawnOf({ states = [] }: SeriesChart, lines: readonly Line[], scheme: Scheme): Drawn[] {
  const looks = sharesOf(
    lines.map(({ row, key }) => ({ ...row, cells: [{ key }] })),
    scheme,
  );
  const valueOf = (text: string): string =>
    String(states.find(({ reading }) => reading === text)?.value ?? text);
  return lines.map((line, index) => {
    const { unit, decimals, draw } = line.key;
    const { label = '', color = '' } = looks[index] ?? {};
    const samples =
      states.length > 0
        ? line.samples.map(([ts, text]) => [ts, valueOf(text)] as const)
        : line.samples;
    const before = line.before && valueOf(line.before);
    return { ...seriesOf(label, { ...line, samples, before }), color, unit, decimals, draw };
  });
}

/** Without axes of the owner's, each unit gets one, while they are few. */
function axesOf(
  { axes: own }: SeriesChart,
  keys: readonly Key[],
): { axes: Axis[]; axisOf: (key: Pick<Key, 'axis' | 'unit'> | undefined) => number } {
  const units = [...new Set(keys.map(({ unit }) => unit ?? ''))];
  const byUnit = units.length > MAX_UNIT_AXES ? [''] : units;
  const axes: Axis[] = own?.length
    ? own
    : byUnit.map((unit, index) => ({ unit, right: index > 0 }));
  const axisOf = ({ axis, unit }: Pick<Key, 'axis' | 'unit'> = {}): number =>
    Math.max(
      axis !== undefined && axis < axes.length
        ? axis
        : axes.findIndex((each) => each.unit === unit),
      0,
    );
  return { axes, axisOf };
}

function thresholdsOf(
  { thresholds = [] }: SeriesChart,
  { rows }: Rows,
  axisOf: (key: Pick<Key, 'axis' | 'unit'>) => number,
  scheme: Scheme,
): Threshold[] {
  const ofKeys = rows.flatMap(({ cells }) =>
    cells.flatMap(({ key, text }) => {
      const value = key.role === 'threshold' ? numberOf(text) : undefined;
      return value === undefined ? [] : [{ ...key, value }];
    }),
  );
  // The entities of a fleet often have the same one.
  const distinct = new Map(
    [...thresholds, ...ofKeys].map((each) => [`${axisOf(each)} ${each.value}`, each]),
  );
  return [...distinct.values()].map((each) => ({
    value: each.value,
    axis: axisOf(each),
    color: legible(each.color, scheme, 'text') ?? THRESHOLD_COLOR,
  }));
}
