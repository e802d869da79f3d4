import { Button } from '@mantine/core';
import { RefreshCw, ShieldOff, Star, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { announce, perform, useApi } from '../api/queries.js';
import { isImpersonated } from '../api/session.js';
import {
  type Actions,
  Caution,
  confirm,
  countOf,
  DataTable,
  Dialog,
  Empty,
  Loaded,
  openDialog,
  Panel,
  Status,
  Tag,
  Titled,
  useCloseDialog,
} from '../ui/index.js';
import { BackupCodes, makeBackupCodes } from './backup-codes.js';
import { confirmingApi, dialogButtons } from './confirmation.js';
import { Enrolment } from './enrolment.js';
import {
  FACTOR_NAMES,
  type FactorType,
  isPrimary,
  type OwnFactor,
  ownFactorsIn,
} from './factors.js';

const PURPOSES: Record<FactorType, string> = {
  TOTP: 'Codes from an app on your phone',
  SMS: 'Codes sent to your phone',
  EMAIL: 'Codes sent to your address',
  BACKUP_CODE: 'For when you have lost the others',
};

export function OwnFactors(): ReactNode {
  const [offered, settings] = [useApi('/api/2fa/providers'), useApi('/api/2fa/account/settings')];
  return (
    <div className="narrow">
      <Caution>
        {isImpersonated() && 'Only the user can change these, in a login of their own.'}
      </Caution>
      <Panel
        flush
        title="Second factors"
        description="With one of these, a stolen password is not enough to log in as you."
      >
        <Loaded from={offered}>
          {(types) => (
            <Loaded from={settings}>
              {(own) => <Factors types={types} own={ownFactorsIn(own)} />}
            </Loaded>
          )}
        </Loaded>
      </Panel>
    </div>
  );
}

function Factors({ types, own }: { types: FactorType[]; own: OwnFactor[] }): ReactNode {
  if (types.length === 0)
    return (
      <Empty icon={ShieldOff} title="No second factors are offered">
        The system administrator turns them on, under Security.
      </Empty>
    );
  const canChange = !isImpersonated();
  const rows = types.map((type) => ({
    type,
    factor: own.find((each) => each.providerType === type),
  }));
  return (
    <DataTable
      label="Second factors"
      rows={rows}
      keyOf={({ type }) => type}
      columns={[
        {
          title: 'Method',
          cell: ({ type, factor }) => (
            <Titled
              title={<span className="row-lead">{FACTOR_NAMES[type]}</span>}
              note={(factor && detailOf(factor)) ?? PURPOSES[type]}
            />
          ),
        },
        {
          title: 'State',
          cell: ({ factor }) => (
            <>
              <Status on={factor !== undefined}>{factor ? 'On' : 'Off'}</Status>{' '}
              {factor?.useByDefault && own.length > 1 && <Tag>Default</Tag>}
            </>
          ),
        },
      ]}
      rowButtons={({ type, factor }) =>
        canChange &&
        !factor && (
          <Button
            variant="default"
            size="xs"
            disabled={!isPrimary(type) && own.length === 0}
            onClick={() =>
              isPrimary(type)
                ? openDialog(<EnrolmentDialog type={type} />)
                : void perform(showNewCodes())
            }
          >
            Set up
          </Button>
        )
      }
      actions={({ factor }) => (canChange && factor ? actionsOn(factor, own) : [])}
    />
  );
}

function detailOf({ email, phoneNumber, codesLeft }: OwnFactor): string | null | undefined {
  return codesLeft === undefined ? (email ?? phoneNumber) : `${countOf(codesLeft, 'code')} left`;
}

function actionsOn({ providerType, useByDefault }: OwnFactor, own: OwnFactor[]): Actions {
  const remove = (): Promise<unknown> =>
    confirmingApi.delete('/api/2fa/account/config', { providerType });
  const isLast = own.every(
    (each) => each.providerType === providerType || !isPrimary(each.providerType),
  );
  return [
    isPrimary(providerType) &&
      !useByDefault && {
        label: 'Make default',
        icon: Star,
        run: () =>
          perform(api.put('/api/2fa/account/config', { providerType }, { useByDefault: true })),
      },
    !isPrimary(providerType) && {
      label: 'Replace',
      icon: RefreshCw,
      run: () =>
        confirm({
          title: 'Replace your backup codes?',
          message: 'The present ones stop working.',
          verb: 'Replace',
          run: () => remove().then(showNewCodes),
        }),
    },
    {
      label: 'Remove',
      icon: Trash2,
      danger: true,
      run: () =>
        confirm({
          title: `Remove ${FACTOR_NAMES[providerType]}?`,
          message: isLast
            ? 'Logins will ask for no code, and any backup codes stop working.'
            : 'Its codes stop working.',
          verb: 'Remove',
          danger: true,
          run: remove,
        }),
    },
  ];
}

function EnrolmentDialog({ type }: { type: FactorType }): ReactNode {
  const close = useCloseDialog();
  const finish = (): void => {
    close();
    announce('Your second factor is set up');
  };
  return (
    <Dialog title={FACTOR_NAMES[type]} holdsInput>
      <Enrolment
        client={confirmingApi}
        type={type}
        onDone={finish}
        buttons={dialogButtons('Set up', close)}
      />
    </Dialog>
  );
}

async function showNewCodes(): Promise<void> {
  openDialog(<CodesDialog codes={await makeBackupCodes(confirmingApi)} />);
}

function CodesDialog({ codes }: { codes: string[] }): ReactNode {
  return (
    <Dialog title="Your backup codes" holdsInput>
      <BackupCodes codes={codes} onDone={useCloseDialog()} />
    </Dialog>
  );
}
