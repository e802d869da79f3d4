import { notifications } from '@mantine/notifications';
import {
  QueryClient,
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { Store } from '../ui/store.js';
import { api } from './client.js';
import type { Answer, ParamsArgument, PathOf } from './operations.js';
import { ApiError } from './request.js';

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 2000,
      // The server may be on this machine, whatever the browser thinks of the network.
      networkMode: 'always',
      retry: (failures, error) =>
        failures < 2 && error instanceof ApiError && (error.status === 0 || error.status > 500),
    },
    mutations: { networkMode: 'always' },
  },
});

interface Options {
  enabled?: boolean;
  refetchInterval?: number;
  staleTime?: number;
}

export function useApi<P extends PathOf<'get'>>(
  path: P,
  ...[params, options]: ParamsArgument<'get', P, [options?: Options]>
): UseQueryResult<Answer<'get', P>> {
  return useQuery({
    queryKey: [path, params ?? {}],
    queryFn: () => api.get(path, ...([params] as ParamsArgument<'get', P>)),
    ...options,
  });
}

/** Reloads what is on screen. After any change this is simpler than knowing what it touched, and never wrong. */
export function refreshAll(): void {
  // What is off screen may have been deleted, and must not show again for even a moment.
  queryClient.removeQueries({ predicate: (query) => query.getObserversCount() === 0 });
  void queryClient.invalidateQueries();
}

/** Counts the changes that this tab has asked for, refused ones too: they may be half done. */
export const changesMade = new Store(0);

function afterChange(): void {
  changesMade.set(changesMade.value + 1);
  refreshAll();
}

export function announce(message: string): void {
  notifications.show({ message, autoClose: 2500 });
}

export function announceError(error: Error): void {
  notifications.show({ message: error.message, color: 'red', autoClose: 8000 });
}

/** A change that has no form to show its failure in. */
export function perform(work: Promise<unknown>, success?: string): Promise<void> {
  return work
    .then(() => {
      if (success) announce(success);
    }, announceError)
    .finally(afterChange);
}

/** A change whose progress and failure the caller shows. */
export function useChange<Input = void, Result = unknown>(
  change: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  return useMutation({ mutationFn: change, onSettled: afterChange });
}
