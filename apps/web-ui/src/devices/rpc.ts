import { api } from '../api/client.js';
import { parseExactly } from '../api/exact-json.js';
import type { ItemOf, Page, Params } from '../api/operations.js';
import { ApiError } from '../api/request.js';
import { checkedJson } from '../forms/code-field.js';

export interface Call {
  method: string;
  /** JSON text, which reaches the device with its numbers as typed. */
  params: string;
  twoWay: boolean;
  persistent: boolean;
  timeoutMs: number;
}

const FAILURES: Partial<Record<number, string>> = {
  504: 'The device did not answer in time. It may be offline, or not subscribed to calls.',
  429: 'Too many calls are waiting for this device.',
};

/** Gives the reply as text. */
export async function callDevice(
  deviceId: string,
  { method, params, twoWay, persistent, timeoutMs }: Call,
): Promise<string> {
  const options = JSON.stringify({ method, persistent, timeout: timeoutMs });
  const body = `{"params":${checkedJson('The parameters', params.trim() || '{}')},${options.slice(1)}`;
  try {
    const response = await (twoWay
      ? api.raw('post', '/api/rpc/twoway/{deviceId}', { deviceId, acceptText: 'true' }, body)
      : api.raw('post', '/api/rpc/oneway/{deviceId}', { deviceId }, body));
    return await response.text();
  } catch (cause) {
    const failure = cause instanceof ApiError ? FAILURES[cause.status] : undefined;
    throw failure ? new Error(failure, { cause }) : cause;
  }
}

const STORED = '/api/rpc/persistent/device/{deviceId}';

type StoredCall = ItemOf<typeof STORED> & {
  /** The reply as JSON text, or null. */
  reply: string | null;
};

export async function storedCalls(link: Params<'get', typeof STORED>): Promise<Page<StoredCall>> {
  const text = await (await api.raw('get', STORED, link)).text();
  const page = JSON.parse(text) as Page<ItemOf<typeof STORED>>;
  const exact = parseExactly(text) as typeof page;
  const data = page.data.map((call, index) => ({
    ...call,
    reply: call.response === null ? null : JSON.stringify(exact.data[index]?.response),
  }));
  return { ...page, data };
}
