import type { ReactNode } from 'react';
import { useApi } from '../api/queries.js';
import type { Binding } from '../forms/binding.js';
import { SecretField } from '../forms/fields.js';
import { describePolicy } from './password-policy.js';

export const NO_PASSWORD = { password: '', again: '' };
type NewPassword = typeof NO_PASSWORD;

export function NewPasswordFields({ of }: { of: Binding<NewPassword> }): ReactNode {
  const policy = useApi('/api/noauth/userPasswordPolicy').data;
  return (
    <>
      <SecretField
        label="New password"
        description={policy && describePolicy(policy)}
        required
        of={of.at('password')}
      />
      <SecretField label="Repeat it" required of={of.at('again')} />
    </>
  );
}

export function confirmed({ password, again }: NewPassword): string {
  if (password !== again) throw new Error('The two passwords differ.');
  return password;
}
