import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  LongTextField,
  Row,
  SecretField,
  SwitchField,
  TextField,
} from '../forms/index.js';
import { Panel, randomText } from '../ui/index.js';
import type { DeviceProfile } from './profiles.js';

const STRATEGIES = {
  DISABLED: 'Off',
  ALLOW_CREATE_NEW_DEVICES: 'Create new devices',
  CHECK_PRE_PROVISIONED_DEVICES: 'Only devices that exist',
  X509_CERTIFICATE_CHAIN: 'By certificate chain',
};
type Strategy = keyof typeof STRATEGIES;

const MEANINGS: Record<Strategy, string> = {
  DISABLED: 'Devices cannot ask for credentials.',
  ALLOW_CREATE_NEW_DEVICES:
    'Whoever knows the key and the secret can create a device of this profile, and gets its credentials.',
  CHECK_PRE_PROVISIONED_DEVICES:
    'A device that you have added gets its credentials, once, with the key and the secret.',
  X509_CERTIFICATE_CHAIN:
    'A device whose certificate was issued under yours connects over MQTT with TLS, and needs no request.',
};

interface Configuration {
  provisionDeviceSecret?: string | null;
  certificateRegExPattern?: string;
  allowCreateNewDevicesByX509Certificate?: boolean;
}

const usesKey = (strategy: Strategy): boolean => strategy.endsWith('_DEVICES');

export function Provisioning({ form }: { form: Binding<DeviceProfile> }): ReactNode {
  const { provisionDeviceKey, profileData } = form.value;
  const strategy = form.value.provisionType ?? 'DISABLED';
  const configuration = form.at('profileData').at('provisionConfiguration').as<Configuration>();
  const secret = configuration.at('provisionDeviceSecret');
  const choose = (type: Strategy): void => {
    const pair = usesKey(strategy)
      ? [provisionDeviceKey, secret.value]
      : [randomText(), randomText()];
    const [key = null, provisionDeviceSecret = null] = usesKey(type) ? pair : [];
    form.patch({
      provisionType: type,
      provisionDeviceKey: key,
      profileData: { ...profileData, provisionConfiguration: { type, provisionDeviceSecret } },
    });
  };
  return (
    <Panel>
      <ChoiceField
        label="Provisioning"
        description={MEANINGS[strategy]}
        choices={STRATEGIES}
        of={{ value: strategy, set: choose }}
      />
      {usesKey(strategy) && (
        <Row>
          <TextField
            label="Provision key"
            required
            autoComplete="off"
            of={form.at('provisionDeviceKey')}
          />
          <SecretField label="Provision secret" required of={secret} />
        </Row>
      )}
      {strategy === 'X509_CERTIFICATE_CHAIN' && (
        <>
          <LongTextField
            label="Issuer’s certificate, in PEM"
            placeholder="-----BEGIN CERTIFICATE-----"
            code
            required
            of={secret}
          />
          <TextField
            label="Pattern of the common name"
            placeholder="(.*)"
            description="Its first group is the device’s name."
            of={configuration.at('certificateRegExPattern')}
          />
          <SwitchField
            label="Create a device that does not exist"
            of={configuration.at('allowCreateNewDevicesByX509Certificate')}
          />
        </>
      )}
    </Panel>
  );
}
