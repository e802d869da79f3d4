import { useEffect, useEffectEvent, useState } from 'react';
import { api } from '../api/client.js';
import { refreshAll } from '../api/queries.js';
import { storedTokens } from '../api/session.js';
import { Store } from '../ui/store.js';
import { drawSoon } from './paced-draws.js';
import { type Command, LiveSocket } from './socket.js';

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
  const { data, error } = useLiveEach(command && [command], fold);
  return { data: data?.[0], error };
}

/** A state for each command, once all have been answered. The list is a new one after each change. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- As above.
export function useLiveEach<Frame, State>(
  commands: readonly Command[] | null,
  fold: (state: State | undefined, frame: Frame) => State,
): Live<State[]> {
  const key = JSON.stringify(commands);
  const [shown, show] = useState<Live<State[]> & { key?: string }>({});
  const foldNow = useEffectEvent(fold);

  useEffect(() => {
    const wanted = JSON.parse(key) as Command[] | null;
    if (wanted === null) return;
    const states = new Map<number, State>();
    const errors = new Map<number, Error>();
    let isOver = false;
    const draw = (): void => {
      if (isOver) return;
      const [error] = errors.values();
      if (error) show({ key, error });
      else if (states.size === wanted.length)
        show({ key, data: wanted.map((_, index) => states.get(index) as State) });
    };
    const stops = wanted.map((command, index) =>
      socket.subscribe<Frame>(command, {
        onFrame(frame, isFirst) {
          states.set(index, foldNow(isFirst ? undefined : states.get(index), frame));
          errors.delete(index);
          if (isFirst) draw();
          else drawSoon(draw);
        },
        onError(message) {
          errors.set(index, new Error(message));
          draw();
        },
      }),
    );
    draw();
    return () => {
      isOver = true;
      for (const stop of stops) stop();
    };
  }, [key]);

  return shown.key === key ? shown : {};
}
