import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { NumberField, PageForm, Row, SwitchField, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { Loaded, Panel } from '../ui/index.js';

const CHARACTERS = [
  ['minimumUppercaseLetters', 'Capital letters'],
  ['minimumLowercaseLetters', 'Small letters'],
  ['minimumDigits', 'Digits'],
  ['minimumSpecialCharacters', 'Special characters'],
] as const;

const COUNT = { integer: true, min: 0 };
const LINK_HOURS = { integer: true, required: true, min: 1, max: 24 };

export function PasswordSettings(): ReactNode {
  const { canManage } = useUser();
  return (
    <Loaded from={useApi('/api/admin/securitySettings')}>
      {(stored) => (
        <PageForm
          stored={stored}
          readOnly={!canManage}
          save={(settings) => api.post('/api/admin/securitySettings', {}, settings)}
        >
          {(form) => {
            const policy = form.at('passwordPolicy');
            return (
              <>
                <Panel
                  title="Password policy"
                  description="What a new password must have at least."
                >
                  <Row>
                    <NumberField
                      label="Minimum length"
                      required
                      integer
                      min={1}
                      of={policy.at('minimumLength')}
                    />
                    <NumberField
                      label="Maximum length"
                      placeholder="72"
                      {...COUNT}
                      of={policy.at('maximumLength')}
                    />
                  </Row>
                  <Row>
                    {CHARACTERS.map(([rule, label]) => (
                      <NumberField
                        key={rule}
                        label={label}
                        placeholder="0"
                        {...COUNT}
                        of={policy.at(rule)}
                      />
                    ))}
                  </Row>
                  <Row>
                    <NumberField
                      label="Days until it expires"
                      placeholder="Never"
                      {...COUNT}
                      of={policy.at('passwordExpirationPeriodDays')}
                    />
                    <NumberField
                      label="Days until it may be used again"
                      placeholder="At once"
                      {...COUNT}
                      of={policy.at('passwordReuseFrequencyDays')}
                    />
                  </Row>
                  <SwitchField label="Allow spaces" of={policy.at('allowWhitespaces').or(true)} />
                  <SwitchField
                    label="Apply to present passwords"
                    description="A user whose password breaks these rules must choose another at the next login."
                    of={policy.at('forceUserToResetPasswordIfNotValid')}
                  />
                </Panel>
                <Panel
                  title="Lockout"
                  description="A locked account stays disabled until an administrator enables it."
                >
                  <Row>
                    <NumberField
                      label="Wrong passwords allowed"
                      placeholder="No limit"
                      {...COUNT}
                      of={form.at('maxFailedLoginAttempts')}
                    />
                    <TextField
                      label="Report a lockout to"
                      type="email"
                      placeholder="Nobody"
                      of={form.at('userLockoutNotificationEmail')}
                    />
                  </Row>
                </Panel>
                <Panel title="Links">
                  <Row>
                    <NumberField
                      label="Hours that an activation link lasts"
                      {...LINK_HOURS}
                      of={form.at('userActivationTokenTtl')}
                    />
                    <NumberField
                      label="Hours that a password reset link lasts"
                      {...LINK_HOURS}
                      of={form.at('passwordResetTokenTtl')}
                    />
                  </Row>
                </Panel>
              </>
            );
          }}
        </PageForm>
      )}
    </Loaded>
  );
}
