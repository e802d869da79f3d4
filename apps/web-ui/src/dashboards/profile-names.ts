import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import type { Widget } from './widget-model.js';

/** An open dashboard follows a renamed profile within this time. */
const REFRESH_MS = 30_000;

export interface Profile {
  readonly id: string;
  readonly name: string;
}

export function useProfiles({ entityType }: Widget, enabled = true): UseQueryResult<Profile[]> {
  return useQuery({
    queryKey: ['profile names', entityType],
    async queryFn() {
      const path = entityType === 'DEVICE' ? '/api/deviceProfile/names' : '/api/assetProfile/names';
      return (await api.get(path)).map(({ id, name }) => ({ id: id.id, name }));
    },
    refetchInterval: REFRESH_MS,
    enabled,
  });
}

/** By its id, which survives a new name. A dashboard from another tenant finds it by name. */
export function profileOf(widget: Widget, profiles: readonly Profile[]): Profile | undefined {
  return (
    profiles.find(({ id }) => id === widget.profileId) ??
    profiles.find(({ name }) => name === widget.profile)
  );
}

export function entityFilterOf(
  { entityType }: Widget,
  profile: Profile | undefined,
): Body<'post', '/api/entitiesQuery/find'>['entityFilter'] {
  if (!profile) return { type: 'entityType', entityType };
  return entityType === 'DEVICE'
    ? { type: 'deviceType', deviceTypes: [profile.name] }
    : { type: 'assetType', assetTypes: [profile.name] };
}
