import type { ReactNode } from 'react';
import { type Binding, type Bound, ChoiceField } from '../forms/index.js';
import { type Access, ACCESS, type AccessFlags, accessOf } from '../shell/user.js';
import { Tag } from '../ui/index.js';

const MEANINGS: Record<Access, string> = {
  VIEWER: 'Sees everything that the role may, and changes nothing.',
  OPERATOR:
    'Sees everything that the role may, handles alarms, calls devices and uses dashboards’ controls.',
  FULL: 'Does everything that the role may.',
};

export function flagsOf(access: Access): { readOnly: boolean; mayOperate: boolean } {
  return { readOnly: access !== 'FULL', mayOperate: access === 'OPERATOR' };
}

export function AccessChoice({
  of,
  label = 'Access',
  disabled,
}: {
  of: Bound<Access>;
  label?: string;
  disabled?: boolean | undefined;
}): ReactNode {
  return (
    <ChoiceField
      {...{ of, label, disabled }}
      choices={ACCESS}
      description={of.value && MEANINGS[of.value]}
    />
  );
}

/** For a user or an API key. */
export function AccessField<Holder extends AccessFlags>({
  of,
  disabled,
}: {
  of: Binding<Holder>;
  disabled?: boolean;
}): ReactNode {
  const set = (access: Access): void => of.set({ ...of.value, ...flagsOf(access) });
  return <AccessChoice disabled={disabled} of={{ value: accessOf(of.value), set }} />;
}

/** Full access is the usual, and has none. */
export function AccessTag({ of }: { of: AccessFlags }): ReactNode {
  const access = accessOf(of);
  return access !== 'FULL' && <Tag>{ACCESS[access]}</Tag>;
}
