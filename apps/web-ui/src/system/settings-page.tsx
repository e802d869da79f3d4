import { Button, Group } from '@mantine/core';
import { Send, Upload, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Endpoints } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import { announce, announceError, useApi, useChange } from '../api/queries.js';
import {
  ChoiceField,
  NumberField,
  PageForm,
  Row,
  SecretField,
  SwitchField,
  TextField,
} from '../forms/index.js';
import icon from '../icon.svg';
import { MapSettings } from '../maps/map-settings.js';
import { SlackSettings } from '../notifications/channels/slack-settings.js';
import { SmsSettings } from '../notifications/channels/sms-settings.js';
import { useUser } from '../shell/user.js';
import {
  ActionButtons,
  Caution,
  chooseFile,
  Loaded,
  Page,
  PageTabs,
  Panel,
  Problem,
  readFile,
} from '../ui/index.js';

type Setting<Key> = Extract<Body<'post', '/api/admin/settings'>, { key: Key }>['jsonValue'];

export default function SettingsPage(): ReactNode {
  return (
    <Page title="Settings" layout="form">
      <PageTabs
        base="/settings"
        tabs={[
          { path: 'mail', label: 'Mail', content: <Mail /> },
          { path: 'sms', label: 'SMS', content: <SmsSettings /> },
          { path: 'slack', label: 'Slack', content: <SlackSettings /> },
          { path: 'branding', label: 'Name and logo', content: <Branding /> },
          { path: 'connectivity', label: 'Device addresses', content: <Connectivity /> },
          { path: 'maps', label: 'Maps', content: <MapSettings /> },
        ]}
      />
    </Page>
  );
}

const SECURITY = { starttls: 'STARTTLS', smtps: 'TLS from the start', none: 'None' };

function Mail(): ReactNode {
  const { canManage, email } = useUser();
  // An empty password is one that was not typed, and the stored one stays.
  const bodyOf = (mail: Setting<'mail'>): Body<'post', '/api/admin/settings/testMail'> => ({
    key: 'mail',
    jsonValue: { ...mail, password: mail.password || undefined },
  });
  const test = useChange((mail: Setting<'mail'>) =>
    api
      .post('/api/admin/settings/testMail', {}, bodyOf(mail))
      .then(() => announce(`Sent to ${email}`)),
  );
  return (
    <Loaded from={useApi('/api/admin/settings/{settingsKey}', { settingsKey: 'mail' })}>
      {({ id, jsonValue, problem }) => (
        <PageForm
          stored={jsonValue as Setting<'mail'>}
          readOnly={!canManage}
          save={(mail) => api.post('/api/admin/settings', {}, bodyOf(mail))}
        >
          {(form) => {
            const { smtpProtocol, enableTls } = form.value;
            return (
              <Panel
                title="Mail server"
                description="For activation links, password resets, quota warnings, notifications and the send email node."
              >
                <Caution>{problem}</Caution>
                <TextField label="From" required of={form.at('mailFrom')} />
                <Row>
                  <TextField
                    label="Host"
                    placeholder="smtp.example.com"
                    required
                    of={form.at('smtpHost')}
                  />
                  <NumberField
                    label="Port"
                    required
                    integer
                    min={1}
                    max={65_535}
                    of={form.at('smtpPort').as<number>()}
                  />
                  <ChoiceField
                    label="Encryption"
                    choices={SECURITY}
                    of={{
                      value: smtpProtocol === 'smtps' ? 'smtps' : enableTls ? 'starttls' : 'none',
                      set: (security) =>
                        form.patch({
                          smtpProtocol: security === 'smtps' ? 'smtps' : 'smtp',
                          enableTls: security === 'starttls',
                        }),
                    }}
                  />
                </Row>
                <Row>
                  <TextField label="User name" autoComplete="off" of={form.at('username')} />
                  <SecretField
                    label="Password"
                    description={
                      Boolean(id) && 'Left empty, it stays, unless the host or port changes.'
                    }
                    of={form.at('password')}
                  />
                </Row>
                <Button
                  variant="default"
                  w="fit-content"
                  leftSection={<Send size={15} />}
                  loading={test.isPending}
                  onClick={() => test.mutate(form.value)}
                >
                  Send a test mail
                </Button>
                <Problem error={test.error} />
              </Panel>
            );
          }}
        </PageForm>
      )}
    </Loaded>
  );
}

function Branding(): ReactNode {
  const { canManage } = useUser();
  const chooseLogo = async (): Promise<string> =>
    readFile(await chooseFile('.png,.jpg,.jpeg,.webp,.svg'), 'readAsDataURL');
  return (
    <Loaded from={useApi('/api/noauth/branding')}>
      {(brand) => (
        <PageForm
          stored={brand}
          readOnly={!canManage}
          save={(jsonValue) => api.post('/api/admin/settings', {}, { key: 'branding', jsonValue })}
        >
          {(form) => (
            <Panel
              title="Name and logo"
              description="Every user sees them in the console. The name is also in account mail."
            >
              <TextField label="Product name" required of={form.at('name')} />
              <Group gap="xs">
                <img
                  src={form.value.logo ?? icon}
                  alt="The logo"
                  height={36}
                  style={{ marginRight: 6 }}
                />
                <ActionButtons
                  actions={[
                    {
                      label: 'Choose a logo',
                      icon: Upload,
                      run: () => chooseLogo().then(form.at('logo').set, announceError),
                    },
                    Boolean(form.value.logo) && {
                      label: 'Remove',
                      icon: X,
                      run: () => form.patch({ logo: null }),
                    },
                  ]}
                />
                <span className="faint">PNG, JPEG, WebP or SVG, up to 150 kB.</span>
              </Group>
            </Panel>
          )}
        </PageForm>
      )}
    </Loaded>
  );
}

type Listener = Exclude<keyof Endpoints, 'coaps'>;

const LISTENERS: Record<Listener, string> = {
  mqtt: 'MQTT',
  mqtts: 'MQTT over TLS',
  http: 'HTTP',
  https: 'HTTPS',
  coap: 'CoAP',
};

function Connectivity(): ReactNode {
  const { canManage } = useUser();
  return (
    <Loaded from={useApi('/api/system/connectivity')}>
      {(endpoints) => (
        <PageForm
          stored={endpoints}
          readOnly={!canManage}
          save={(jsonValue) =>
            api.post('/api/admin/settings', {}, { key: 'connectivity', jsonValue })
          }
        >
          {(form) => (
            <Panel
              title="Where devices connect"
              description="These only fill in the commands on a device’s Connect tab. They open no port."
            >
              {Object.entries(LISTENERS).map(([protocol, label]) => {
                if (!(protocol in endpoints)) return null;
                const endpoint = form.at(protocol as Listener).as<Endpoints['http']>();
                return (
                  <div key={protocol} className="field-group" role="group" aria-label={label}>
                    <SwitchField label={label} of={endpoint.at('enabled')} />
                    {endpoint.value.enabled && (
                      <Row>
                        <TextField
                          label="Host"
                          placeholder="The console’s"
                          of={endpoint.at('host')}
                        />
                        <NumberField
                          label="Port"
                          placeholder={protocol === 'http' ? 'The console’s' : 'The usual one'}
                          integer
                          min={1}
                          max={65_535}
                          of={endpoint.at('port')}
                        />
                      </Row>
                    )}
                  </div>
                );
              })}
            </Panel>
          )}
        </PageForm>
      )}
    </Loaded>
  );
}
