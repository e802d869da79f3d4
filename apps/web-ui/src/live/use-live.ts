import { useEffect, useEffectEvent, useState } from 'react';
import { api } from '../api/client.js';
import { refreshAll } from '../api/queries.js';
import { storedTokens } from '../api/session.js';
import { Store } from '../ui/store.js';
import { type Command, LiveSocket } from './socket.js';

/** However fast a device sends, the page is drawn at most this often. */
const DRAW_INTERVAL_MS = 200;

export const isOffline = new Store(false);

export const socket = new LiveSocket({
  url: `${location.origin.replace('http', 'ws')}/api/ws`,
  async token() {
    // Any call renews an expired token.
    await api.get('/api/system/info');
    return storedTokens()?.token ?? '';
  },
  onOutage(isDown) {
    // Whatever changed meanwhile was pushed to nobody.
    if (isOffline.value && !isDown) refreshAll();
    isOffline.set(isDown);
  },
});

export interface Live<State> {
  readonly data?: State | undefined;
  readonly error?: Error | undefined;
}

/** Folds a subscription's frames into a state, which starts anew with each full answer. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Only the caller knows its command's frames.
export function useLive<Frame, State>(
  command: Command | null,
  fold: (state: State | undefined, frame: Frame) => State,
): Live<State> {
  const key = JSON.stringify(command);
  const [shown, show] = useState<Live<State> & { key?: string }>({});
  const foldNow = useEffectEvent(fold);

  useEffect(() => {
    const wanted = JSON.parse(key) as Command | null;
    if (wanted === null) return;
    let data: State | undefined;
    let timer: number | undefined;
    const draw = (): void => {
      timer = undefined;
      show({ key, data });
    };
    const unsubscribe = socket.subscribe<Frame>(wanted, {
      onFrame(frame, isFirst) {
        data = foldNow(isFirst ? undefined : data, frame);
        timer ??= window.setTimeout(draw, isFirst ? 0 : DRAW_INTERVAL_MS);
      },
      onError(message) {
        clearTimeout(timer);
        timer = undefined;
        show({ key, error: new Error(message) });
      },
    });
    return () => {
      clearTimeout(timer);
      unsubscribe();
    };
  }, [key]);

  return shown.key === key ? shown : {};
}
