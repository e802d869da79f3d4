export const CloseCode = {
  goingAway: 1001,
  badData: 1007,
  policy: 1008,
  tooLarge: 1009,
  serverError: 1011,
  /** Updates may have been lost: the client is to connect and subscribe again. */
  restart: 1012,
  noPong: 4500,
} as const;

export const FrameError = {
  internal: 1,
  badRequest: 2,
  unauthorized: 3,
  tooManyUpdates: 34,
} as const;

type Pair = readonly [ts: number, text: string | null];

/** A reply or a push of version 1. */
export function valuesFrame(
  subscriptionId: number,
  values: ReadonlyMap<string, readonly Pair[]>,
): object {
  const sorted = [...values].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    subscriptionId,
    errorCode: 0,
    errorMsg: null,
    data: Object.fromEntries(sorted),
    latestValues: Object.fromEntries(sorted.map(([key, pairs]) => [key, pairs.at(-1)?.[0] ?? 0])),
  };
}

/** A reply or a push of version 2. */
export function updateFrame(cmdId: number, cmdUpdateType: string, fields: object): object {
  return { cmdId, errorCode: 0, errorMsg: null, cmdUpdateType, ...fields };
}

/** Errors have this shape in both versions. */
export function errorFrame(subscriptionId: number, errorCode: number, errorMsg: string): object {
  return { subscriptionId, errorCode, errorMsg, data: null, latestValues: {} };
}
