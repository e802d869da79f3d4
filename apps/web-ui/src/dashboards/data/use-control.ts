import { useMutation, useQuery } from '@tanstack/react-query';
import type { Command, EntityRef, Widget } from '@thornbill/dashboards';
import { useState } from 'react';
import { announceError } from '../../api/queries.js';
import type { Live } from '../../live/use-live.js';
import { useUser } from '../../shell/user.js';
import { parseOrText } from '../../ui/format.js';
import { useFunctions } from '../sandbox/functions.js';
import { ask, send } from './commands.js';
import type { Row } from './rows.js';
import { type Rows, useRows } from './use-rows.js';

type Reader = Widget<'switch' | 'slider' | 'indicator'>;

/** A lamp has nobody to change it, so it asks again. */
const LAMP_POLL_MS = 10_000;

/** A device that gave no answer may have come online. */
const ASK_AGAIN_MS = 30_000;

/** It names its entity, since the tile may show another by the time that it has its turn. */
interface Call {
  readonly to: EntityRef;
  readonly command: Command;
  readonly value: unknown;
  /** The report that stood when it was made. */
  readonly over: string;
}

export interface Control {
  readonly rows: Live<Rows>;
  /** What the device last said. Undefined until something is known. */
  readonly reported: unknown;
  /** What was sent since. It stands until the device reports again. */
  readonly asked: unknown;
  readonly ts: number | undefined;
  readonly isKnown: boolean;
  /** Why nothing is known. */
  readonly problem: string | undefined;
  readonly isSending: boolean;
  readonly maySend: boolean;
  readonly send: (command: Command, value: unknown) => void;
}

/** A key without a type is looked for among time series and attributes, and the newer counts. */
function withBothSources(widget: Reader): Reader {
  const [key] = widget.keys;
  if (!key) return widget;
  return { ...widget, keys: key.type ? [key] : [key, { ...key, type: 'attribute' }] };
}

export function useControl(widget: Reader): Control {
  const { canOperate } = useUser();
  const { readMethod: method, readParams: sends, parse } = widget;
  const rows = useRows(withBothSources(widget), { pageSize: 1 });
  const row: Row | undefined = rows.data?.rows[0];
  const entity = row?.entity;
  const timeoutMs = 'timeoutMs' in widget && !widget.persistent ? widget.timeoutMs : undefined;
  const answer = useQuery({
    queryKey: ['answer of a device', entity, method, sends],
    queryFn: ({ signal }) => entity && ask(entity, { method, sends, timeoutMs }, signal),
    enabled: canOperate && Boolean(entity && method) && widget.keys.length === 0,
    // A call is no read: it is not repeated whenever the page reloads its data.
    staleTime: 'static',
    gcTime: 0,
    retry: false,
    refetchInterval: ({ state }) =>
      widget.type === 'indicator' ? LAMP_POLL_MS : state.status === 'error' && ASK_AGAIN_MS,
  });
  const [newest] = (row?.cells ?? [])
    .filter(({ text }) => text !== undefined)
    .toSorted((a, b) => (b.ts ?? 0) - (a.ts ?? 0));
  const text = newest?.text ?? answer.data;
  const ts = newest?.ts ?? (answer.dataUpdatedAt || undefined);
  const data = text === undefined ? undefined : parseOrText(text);
  const parsed = useFunctions().once('parse', parse, data === undefined ? undefined : { data });

  const report = `${entity?.id ?? ''} ${ts ?? 0}`;
  const [sent, setSent] = useState<{ value: unknown; ts: number; over: string }>();
  const call = useMutation({
    // Calls reach the device in the order in which they were made.
    scope: { id: `${widget.id} ${entity?.id ?? ''}` },
    async mutationFn({ to, command, value, over }: Call) {
      await send(to, command, value);
      setSent({ value, ts: Date.now(), over });
    },
    onError: announceError,
  });
  const standing = sent?.over === report ? sent : undefined;
  return {
    rows,
    reported: parse ? parsed : data,
    asked:
      call.isPending && widget.type === 'slider' && call.variables.to.id === entity?.id
        ? call.variables.value
        : standing?.value,
    isKnown: standing !== undefined || text !== undefined,
    ts: standing?.ts ?? ts,
    problem: answer.isError ? 'no answer' : answer.isFetching ? 'asking…' : undefined,
    isSending: call.isPending,
    maySend: canOperate && entity !== undefined,
    send: (command, value) => entity && call.mutate({ to: entity, command, value, over: report }),
  };
}

/** Undefined until something is known. */
export function isOn(
  { reported, asked }: Control,
  widget: Widget<'switch' | 'indicator'>,
): boolean | undefined {
  if (typeof asked === 'boolean') return asked;
  if (reported === undefined)
    return widget.initial === undefined ? undefined : Boolean(widget.initial);
  const text = typeof reported === 'string' ? reported : JSON.stringify(reported);
  if (widget.onWhen !== undefined)
    return text === widget.onWhen || reported === parseOrText(widget.onWhen);
  return /^(true|on)$/i.test(text) || Boolean(Number(text));
}

export function wordFor(on: boolean | undefined, widget: Widget<'switch' | 'indicator'>): string {
  if (on === undefined) return 'Unknown';
  return on ? (widget.onLabel ?? 'On') : (widget.offLabel ?? 'Off');
}
