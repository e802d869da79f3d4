import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import { useApi } from '../api/queries.js';
import {
  type Binding,
  ChoiceField,
  EntitiesField,
  NumberField,
  PageForm,
  Row,
  SwitchField,
  TextField,
} from '../forms/index.js';
import { useBrand } from '../shell/brand.js';
import { useUser } from '../shell/user.js';
import { FACTOR_NAMES } from '../two-factor/factors.js';
import { Caution, Loaded, Panel } from '../ui/index.js';

type Settings = Body<'post', '/api/2fa/settings'>;
type Provider = Settings['providers'][number];

const NONE_OFFERED: Settings = {
  providers: [],
  minVerificationCodeSendPeriod: 30,
  totalAllowedTimeForVerification: 600,
};

const DEFAULT_RATE_LIMIT = '10:900';
const WHOLE = { integer: true, required: true, min: 1 };

const ENFORCED = {
  NOBODY: 'Nobody',
  SYSTEM_ADMINISTRATORS: 'System administrators',
  TENANT_ADMINISTRATORS: 'Tenant administrators',
  ALL_USERS: 'All users',
};

export function TwoFactorSettings(): ReactNode {
  const { canManage } = useUser();
  return (
    <Loaded<Settings | null> from={useApi('/api/2fa/settings')}>
      {(stored) => (
        <PageForm
          stored={stored ?? NONE_OFFERED}
          readOnly={!canManage}
          save={(settings) => api.post('/api/2fa/settings', {}, settings)}
        >
          {(form) => (
            <>
              <Methods of={form.at('providers')} stored={stored?.providers ?? []} />
              <Enforcement of={form} />
              <Limits of={form} />
            </>
          )}
        </PageForm>
      )}
    </Loaded>
  );
}

function Methods({ of, stored }: { of: Binding<Provider[]>; stored: Provider[] }): ReactNode {
  const { name } = useBrand();
  const blanks: Provider[] = [
    { providerType: 'TOTP', issuerName: name },
    {
      providerType: 'SMS',
      verificationCodeLifetime: 300,
      smsVerificationMessageTemplate: `Your ${name} code is \${code}`,
    },
    { providerType: 'EMAIL', verificationCodeLifetime: 300 },
    { providerType: 'BACKUP_CODE', codesQuantity: 10 },
  ];
  const like =
    (provider: Provider) =>
    (other: Provider): boolean =>
      other.providerType === provider.providerType;
  const switched = (blank: Provider, isOn: boolean): Provider[] =>
    blanks.flatMap((each) => {
      if (each !== blank) return of.value.filter(like(each));
      return isOn ? [stored.find(like(blank)) ?? blank] : [];
    });
  return (
    <Panel
      title="Methods"
      description="Users set these up on their Account page. Mail and SMS go by the system’s settings."
    >
      {blanks.map((blank) => {
        const [label, index] = [FACTOR_NAMES[blank.providerType], of.value.findIndex(like(blank))];
        return (
          <div key={label} className="field-group" role="group" aria-label={label}>
            <SwitchField
              label={label}
              of={{ value: index >= 0, set: (isOn) => of.set(switched(blank, isOn)) }}
            />
            {index >= 0 && <MethodFields of={of.item(index)} />}
          </div>
        );
      })}
      <Caution>
        {stored.some((provider) => !of.value.some(like(provider))) &&
          'Users who have only a method that you turn off will be asked for no code.'}
      </Caution>
    </Panel>
  );
}

function MethodFields({ of }: { of: Binding<Provider> }): ReactNode {
  const as = <Type extends Provider['providerType']>(): Binding<
    Extract<Provider, { providerType: Type }>
  > => of.as();
  const type = of.value.providerType;
  if (type === 'TOTP')
    return <TextField label="Name in the app" required of={as<'TOTP'>().at('issuerName')} />;
  if (type === 'BACKUP_CODE')
    return (
      <NumberField
        label="Codes for each user"
        {...WHOLE}
        max={100}
        of={as<'BACKUP_CODE'>().at('codesQuantity')}
      />
    );
  return (
    <Row>
      <NumberField
        label="Seconds that a code lasts"
        {...WHOLE}
        of={as<'EMAIL'>().at('verificationCodeLifetime')}
      />
      {type === 'SMS' && (
        <TextField
          label="Message, with ${code}"
          required
          of={as<'SMS'>().at('smsVerificationMessageTemplate')}
        />
      )}
    </Row>
  );
}

function Enforcement({ of }: { of: Binding<Settings> }): ReactNode {
  const filter = of.at('enforcedUsersFilter');
  const who = of.value.enforceTwoFa ? (filter.value?.type ?? 'ALL_USERS') : 'NOBODY';
  const set = (type: keyof typeof ENFORCED): void =>
    of.patch({
      enforceTwoFa: type !== 'NOBODY',
      enforcedUsersFilter: type === 'NOBODY' ? null : { type },
    });
  return (
    <Panel
      title="Enforcement"
      description="A user without a second factor must set one up at the next login. A login by one of the system’s sign-on providers is exempt."
    >
      <ChoiceField label="Required for" choices={ENFORCED} of={{ value: who, set }} />
      {who === 'TENANT_ADMINISTRATORS' && (
        <Row>
          <EntitiesField
            label="Only of these tenants"
            type="TENANT"
            placeholder="All"
            of={filter.at('tenantsIds')}
          />
          <EntitiesField
            label="Or of these tenant profiles"
            type="TENANT_PROFILE"
            placeholder="All"
            disabled={Boolean(filter.value?.tenantsIds?.length)}
            of={filter.at('tenantProfilesIds')}
          />
        </Row>
      )}
    </Panel>
  );
}

function Limits({ of }: { of: Binding<Settings> }): ReactNode {
  const rate = of.at('verificationCodeCheckRateLimit').or(DEFAULT_RATE_LIMIT);
  const parts = rate.value.split(':').map((part) => (part === '' ? null : Number(part)));
  const ratePart = (index: number, label: string, max: number): ReactNode => (
    <NumberField
      label={label}
      {...WHOLE}
      max={max}
      of={{ value: parts[index], set: (part) => rate.set(parts.with(index, part).join(':')) }}
    />
  );
  return (
    <Panel title="Limits">
      <Row>
        {ratePart(0, 'Wrong codes allowed', 999)}
        {ratePart(1, 'Within so many seconds', 999_999)}
        <NumberField
          label="Wrong codes that lock the account"
          placeholder="No limit"
          integer
          min={0}
          of={of.at('maxVerificationFailuresBeforeUserLockout')}
        />
      </Row>
      <Row>
        <NumberField
          label="Seconds for the second step"
          {...WHOLE}
          min={60}
          of={of.at('totalAllowedTimeForVerification')}
        />
        <NumberField
          label="Seconds between sent codes"
          {...WHOLE}
          min={5}
          of={of.at('minVerificationCodeSendPeriod')}
        />
      </Row>
    </Panel>
  );
}
