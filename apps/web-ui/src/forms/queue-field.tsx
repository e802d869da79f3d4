import type { ReactNode } from 'react';
import { useApi } from '../api/queries.js';
import type { Bound } from './binding.js';
import { ChoiceField } from './fields.js';

export function QueueField({
  of,
  placeholder,
}: {
  of: Bound<string | null>;
  placeholder?: string;
}): ReactNode {
  const queues =
    useApi('/api/queues', { serviceType: 'TB_RULE_ENGINE', page: 0, pageSize: 200 }).data?.data ??
    [];
  return (
    <ChoiceField<string>
      label="Queue"
      placeholder={placeholder}
      choices={Object.fromEntries(queues.map(({ name }) => [name, name]))}
      of={{ value: of.value, set: of.set, path: of.path }}
      onClear={() => of.set(null)}
    />
  );
}
