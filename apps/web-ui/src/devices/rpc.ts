import { api } from '../api/client.js';
import { ApiError } from '../api/request.js';
import { checkedJson } from '../forms/code-field.js';

export interface Call {
  method: string;
  /** JSON text, which reaches the device with its numbers as typed. */
  params: string;
  twoWay: boolean;
  persistent: boolean;
  timeoutSeconds: number;
}

const FAILURES: Partial<Record<number, string>> = {
  504: 'The device did not answer in time. It may be offline, or not subscribed to calls.',
  406: 'The device answered, but not with JSON.',
  429: 'Too many calls are waiting for this device.',
};

/** Gives the reply as text. */
export async function callDevice(
  deviceId: string,
  { method, params, twoWay, persistent, timeoutSeconds }: Call,
): Promise<string> {
  const options = JSON.stringify({ method, persistent, timeout: timeoutSeconds * 1000 });
  const body = `{"params":${checkedJson('The parameters', params.trim() || '{}')},${options.slice(1)}`;
  try {
    const response = await api.raw(
      'post',
      twoWay ? '/api/rpc/twoway/{deviceId}' : '/api/rpc/oneway/{deviceId}',
      { deviceId },
      body,
    );
    return await response.text();
  } catch (cause) {
    const failure = cause instanceof ApiError ? FAILURES[cause.status] : undefined;
    throw failure ? new Error(failure, { cause }) : cause;
  }
}
