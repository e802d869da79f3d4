import { type ComponentType, type ReactNode, useEffect } from 'react';
import { Store, useStore } from './store.js';

export type Deferred<Props> = ComponentType<Props> & {
  /** Fetches its code ahead of time. */
  preload: () => void;
};

/** As React's `lazy`, which holds a component back for 300 ms even if its code comes sooner. */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  fallback?: ReactNode,
): Deferred<Props> {
  const module = new Store<{ default?: ComponentType<Props>; error?: Error }>({});
  let loading: Promise<void> | undefined;
  const preload = (): void => {
    loading ??= load().then(
      (loaded) => module.set(loaded),
      (error: unknown) => module.set({ error: error as Error }),
    );
  };
  function Component(props: Props): ReactNode {
    const { default: Loaded, error } = useStore(module);
    useEffect(preload, []);
    if (error) throw error;
    return Loaded ? <Loaded {...props} /> : fallback;
  }
  return Object.assign(Component, { preload });
}
