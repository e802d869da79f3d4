import { Switch } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { CircleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { OpenAlarms } from '../alarms/open-alarms.js';
import { api } from '../api/client.js';
import type { EntityRef } from '../api/entities.js';
import { announceError } from '../api/queries.js';
import { SeriesChart } from '../charts/chart.js';
import { callDevice } from '../devices/rpc.js';
import { type Reading, useReadings } from '../live/values.js';
import { useUser } from '../shell/user.js';
import {
  Ago,
  Empty,
  formatExact,
  formatNumber,
  isBoolean,
  isPrintedNumber,
  Loaded,
  numberOf,
} from '../ui/index.js';
import { EntityTable } from './entity-table.js';
import { titleOf, type Widget } from './widget-model.js';

const ALARM_ROWS = 50;

interface Props {
  widget: Widget;
  entity: EntityRef;
  name: string;
}

export function WidgetBody({ widget }: { widget: Widget }): ReactNode {
  const { type, entity, malformed } = widget;
  if (malformed)
    return (
      <Empty icon={CircleAlert} title="This widget is malformed">
        {malformed.cause}
      </Empty>
    );
  if (type === 'entities') return <EntityTable widget={widget} />;
  if (type === 'alarms')
    return <OpenAlarms count={ALARM_ROWS} originator={entity} severities={widget.severities} />;
  if (!entity) throw new Error('The widget names no device or asset.');
  return <OfEntity widget={widget} entity={entity} />;
}

/** REST says whether the entity is gone or somebody else's, which the socket does not. */
function OfEntity({ widget, entity }: Omit<Props, 'name'>): ReactNode {
  const { type, keys, range = '1h', aggregation = 'AUTO', unit } = widget;
  const found = useQuery({
    queryKey: ['widget entity', entity],
    queryFn: (): Promise<{ name: string }> =>
      entity.entityType === 'DEVICE'
        ? api.get('/api/device/{deviceId}', { deviceId: entity.id })
        : api.get('/api/asset/{assetId}', { assetId: entity.id }),
  });
  return (
    <Loaded from={found}>
      {({ name }) => {
        if (type === 'line' || type === 'bar')
          return <SeriesChart kind={type} {...{ entity, keys, range, aggregation, unit }} />;
        const Body = type === 'switch' ? RpcSwitch : Latest;
        return <Body {...{ widget, entity, name }} />;
      }}
    </Loaded>
  );
}

function Caption({ name, ts }: { name: string; ts: number | undefined }): ReactNode {
  return (
    <span className="subline widget-caption">
      {name} · {ts ? <Ago ts={ts} /> : 'no value yet'}
    </span>
  );
}

function shownValue(text: string, decimals: Widget['decimals']): string {
  const number = isBoolean(text) ? undefined : numberOf(text);
  if (number === undefined || Math.abs(number) > Number.MAX_SAFE_INTEGER) return text;
  if (typeof decimals === 'number') return formatNumber(number, decimals);
  return isPrintedNumber(text) ? formatExact(number) : text;
}

function Latest({ widget, entity, name }: Props): ReactNode {
  const { type, keys, unit, decimals, min = 0, max = 100 } = widget;
  return (
    <Loaded from={useReadings(entity, keys)}>
      {(readings) => {
        const reading = readings.get(keys[0] ?? '');
        const number = numberOf(reading?.text);
        const text = reading ? shownValue(reading.text, decimals) : '—';
        const figure = (
          <span
            className="widget-figure"
            style={{ '--length': text.length + (unit?.length ?? 0) / 2 }}
          >
            {text}
            {unit && <small> {unit}</small>}
          </span>
        );
        return (
          <>
            {type === 'gauge' ? (
              <Dial label={titleOf(widget)} value={number} min={min} max={max}>
                {figure}
              </Dial>
            ) : (
              figure
            )}
            <Caption name={name} ts={reading?.ts} />
          </>
        );
      }}
    </Loaded>
  );
}

/** 240 degrees of a circle. */
const ARC = 'M 21.9 80 A 44 44 0 1 1 98.1 80';

function Dial({
  label,
  value,
  min,
  max,
  children,
}: {
  label: string;
  value: number | undefined;
  min: number;
  max: number;
  children: ReactNode;
}): ReactNode {
  const share = Math.min(Math.max(((value ?? min) - min) / (max - min), 0), 1);
  return (
    <div
      className="dial"
      role="meter"
      aria-label={label}
      aria-valuenow={value}
      aria-valuemin={min}
      aria-valuemax={max}
    >
      <svg viewBox="8 8 104 90" aria-hidden>
        <path d={ARC} />
        {value !== undefined && (
          <path d={ARC} pathLength={1} style={{ strokeDasharray: `${share} 2` }} />
        )}
        <text x="22" y="95">
          {formatExact(min)}
        </text>
        <text x="98" y="95">
          {formatExact(max)}
        </text>
      </svg>
      {children}
    </div>
  );
}

function RpcSwitch({ widget, entity, name }: Props): ReactNode {
  const { canWrite } = useUser();
  const { method = '', twoWay = false, keys } = widget;
  const [series, attributes] = [useReadings(entity, keys), useReadings(entity, keys, 'ANY')];
  const reported = [series, attributes]
    .flatMap(({ data }) => data?.get(keys[0] ?? '') ?? [])
    .sort((a, b) => b.ts - a.ts)[0];
  // What was asked for shows until the device reports again.
  const [asked, setAsked] = useState<Reading & { over: number | undefined }>();
  const state = asked && asked.over === reported?.ts ? asked : reported;
  const call = useMutation({
    async mutationFn(isOn: boolean) {
      await callDevice(entity.id, {
        method,
        params: String(isOn),
        twoWay,
        persistent: false,
        timeoutMs: 10_000,
      });
      setAsked({ ts: Date.now(), text: String(isOn), over: reported?.ts });
    },
    onError: announceError,
  });
  const isOn = Boolean(numberOf(state?.text)) || /^on$/i.test(state?.text ?? '');
  return (
    <Loaded from={series}>
      {() => (
        <>
          <Switch
            size="lg"
            my="auto"
            aria-label={titleOf(widget)}
            label={
              call.isPending ? 'Sending…' : state === undefined ? 'Unknown' : isOn ? 'On' : 'Off'
            }
            disabled={!canWrite}
            checked={isOn}
            onChange={() => call.isPending || call.mutate(!isOn)}
          />
          <Caption name={name} ts={state?.ts} />
        </>
      )}
    </Loaded>
  );
}
