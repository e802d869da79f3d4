import { type Command, type EntityRef, membersOf, type SaveTarget } from '@thornbill/dashboards';
import { api, Verbatim } from '../../api/client.js';
import { type EntityType, pathOf } from '../../api/entities.js';
import { callDevice } from '../../devices/rpc.js';
import { checkedJson } from '../../forms/index.js';
import { callFunction } from '../sandbox/sandbox.js';

const TIMEOUT_MS = 10_000;
const PERSISTENT_TIMEOUT_MS = 86_400_000;

const scopeOf = (target: SaveTarget): 'SHARED_SCOPE' | 'SERVER_SCOPE' =>
  target === 'shared' ? 'SHARED_SCOPE' : 'SERVER_SCOPE';

const placeOf = ({ entityType, id }: EntityRef): ReturnType<typeof pathOf> =>
  pathOf({ entityType: entityType as EntityType, id });

/** `json` is the text of an object of keys, whose numbers are saved as they are written. */
export async function saveValues(
  entity: EntityRef,
  target: SaveTarget,
  json: string,
): Promise<void> {
  const [place, body] = [placeOf(entity), new Verbatim(json)];
  await (target === 'timeseries'
    ? api.post(
        '/api/plugins/telemetry/{entityType}/{entityId}/timeseries/{ignored}',
        { ...place, ignored: 'ANY' },
        body,
      )
    : api.post(
        '/api/plugins/telemetry/{entityType}/{entityId}/{scope}',
        { ...place, scope: scopeOf(target) },
        body,
      ));
}

/** A time series keeps its history, and gets an empty value. */
export async function removeValues(
  entity: EntityRef,
  target: SaveTarget,
  keys: string[],
): Promise<void> {
  if (target === 'timeseries')
    return saveValues(
      entity,
      target,
      JSON.stringify(Object.fromEntries(keys.map((key) => [key, '']))),
    );
  await api.delete('/api/plugins/telemetry/{entityType}/{entityId}/{scope}', {
    ...placeOf(entity),
    scope: scopeOf(target),
    key: keys,
  });
}

/** Gives a device's reply as text. */
export async function send(entity: EntityRef, command: Command, value?: unknown): Promise<string> {
  const {
    target = 'rpc',
    method,
    saveAs,
    sends,
    convert,
    twoWay = false,
    persistent = false,
  } = command;
  const given = convert ? await callFunction(convert, { value }) : value;
  const json = sends?.trim() ? checkedJson('What it sends', sends) : JSON.stringify(given ?? null);
  if (target !== 'rpc') {
    if (!saveAs && Object.keys(membersOf(JSON.parse(json))).length === 0)
      throw new Error('This control names no key to save.');
    await saveValues(entity, target, saveAs ? `{${JSON.stringify(saveAs)}:${json}}` : json);
    return '';
  }
  if (!method) throw new Error('This control names no method.');
  if (entity.entityType !== 'DEVICE') throw new Error('Only a device takes calls.');
  const timeoutMs = command.timeoutMs ?? (persistent ? PERSISTENT_TIMEOUT_MS : TIMEOUT_MS);
  return callDevice(entity.id, { method, params: json, twoWay, persistent, timeoutMs });
}

/** A browser opens six connections to a host, and a call to a silent device holds one until it times out. */
const lanes: Promise<unknown>[] = [Promise.resolve(), Promise.resolve(), Promise.resolve()];

/** A call that nobody has clicked for. It waits its turn, and is dropped if its tile has gone by then. */
export function ask(entity: EntityRef, command: Command, signal: AbortSignal): Promise<string> {
  const answer = (lanes.shift() as Promise<unknown>).then(() => {
    signal.throwIfAborted();
    return send(entity, { ...command, twoWay: true });
  });
  lanes.push(answer.catch(() => undefined));
  return answer;
}
