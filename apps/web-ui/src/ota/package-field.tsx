import type { ReactNode } from 'react';
import { useApi } from '../api/queries.js';
import { type Binding, ChoiceField } from '../forms/index.js';

interface Props {
  label: string;
  type: 'FIRMWARE' | 'SOFTWARE';
  deviceProfileId: string;
  placeholder: string;
  of: Binding<{ entityType?: string | null; id: string } | null | undefined>;
}

export function PackageField({ type, deviceProfileId, of, ...field }: Props): ReactNode {
  const newest = { page: 0, pageSize: 200, sortProperty: 'createdTime', sortOrder: 'DESC' };
  const { data, error } = useApi('/api/otaPackages/{deviceProfileId}/{otaPackageType}', {
    ...newest,
    deviceProfileId,
    otaPackageType: type,
  });
  const choices = Object.fromEntries(
    data?.data.map(({ id, title, version }) => [id.id, `${title} ${version ?? ''}`]) ?? [],
  );
  return (
    <ChoiceField
      {...field}
      description={
        error?.message ??
        (data?.totalElements === 0 && 'There is no such package for this profile yet.')
      }
      choices={choices}
      of={{ value: data && of.value?.id, set: (id) => of.set({ entityType: 'OTA_PACKAGE', id }) }}
      onClear={() => of.set(null)}
    />
  );
}
