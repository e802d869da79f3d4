import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  LongTextField,
  SwitchField,
  TextField,
} from '../forms/index.js';
import { Panel } from '../ui/index.js';
import { type DeviceProfile, TRANSPORTS } from './profiles.js';

const SCHEMAS = {
  deviceTelemetryProtoSchema: [
    'Telemetry',
    'message Telemetry {\n  optional double temperature = 1;\n}',
  ],
  deviceAttributesProtoSchema: [
    'Attributes',
    'message Attributes {\n  optional string firmwareVersion = 1;\n}',
  ],
  deviceRpcRequestProtoSchema: [
    'RPC request',
    'message Request {\n  optional string method = 1;\n  optional int32 requestId = 2;\n  optional string params = 3;\n}',
  ],
  deviceRpcResponseProtoSchema: [
    'RPC response',
    'message Response {\n  optional string payload = 1;\n}',
  ],
} as const;
type SchemaField = keyof typeof SCHEMAS;

interface Payloads extends Partial<Record<SchemaField, string>> {
  transportPayloadType: 'JSON' | 'PROTOBUF';
  enableCompatibilityWithJsonPayloadFormat?: boolean;
  useJsonPayloadFormatForDefaultDownlinkTopics?: boolean;
}

/** The members that the API leaves open. */
interface Configuration {
  type: DeviceProfile['transportType'];
  deviceTelemetryTopic?: string;
  deviceAttributesTopic?: string;
  deviceAttributesSubscribeTopic?: string;
  sendAckOnValidationException?: boolean;
  transportPayloadTypeConfiguration?: Payloads;
  coapDeviceTypeConfiguration?: {
    coapDeviceType: string;
    transportPayloadTypeConfiguration?: Payloads;
  };
}

const AS_JSON: Payloads = { transportPayloadType: 'JSON' };
const AS_PROTOBUF: Payloads = {
  transportPayloadType: 'PROTOBUF',
  ...Object.fromEntries(
    Object.entries(SCHEMAS).map(([field, [, sample]]) => [
      field,
      `syntax = "proto3";\n\n${sample}\n`,
    ]),
  ),
};
const STARTS: Partial<Record<Configuration['type'], Partial<Configuration>>> = {
  MQTT: {
    deviceTelemetryTopic: 'v1/devices/me/telemetry',
    deviceAttributesTopic: 'v1/devices/me/attributes',
    deviceAttributesSubscribeTopic: 'v1/devices/me/attributes',
  },
  COAP: {
    coapDeviceTypeConfiguration: {
      coapDeviceType: 'DEFAULT',
      transportPayloadTypeConfiguration: AS_JSON,
    },
  },
};

export function Transport({ form }: { form: Binding<DeviceProfile> }): ReactNode {
  const { transportType, profileData } = form.value;
  const configuration = form.at('profileData').at('transportConfiguration').as<Configuration>();
  const choose = (type: Configuration['type']): void => {
    const transportConfiguration = {
      type,
      ...STARTS[type],
    } as typeof profileData.transportConfiguration;
    form.patch({ transportType: type, profileData: { ...profileData, transportConfiguration } });
  };
  return (
    <>
      <Panel>
        <ChoiceField
          label="Transport"
          description="The default is JSON on the standard topics and paths. Choose a protocol to change its topics or to use Protobuf, before a device has this profile."
          choices={TRANSPORTS}
          of={{ value: transportType, set: choose }}
        />
      </Panel>
      {transportType === 'MQTT' && (
        <>
          <Panel title="Topics" description="A filter may hold + and #.">
            <div className="field-grid">
              <TextField label="Telemetry" required of={configuration.at('deviceTelemetryTopic')} />
              <TextField
                label="Attributes"
                required
                of={configuration.at('deviceAttributesTopic')}
              />
              <TextField
                label="Attribute updates"
                required
                of={configuration.at('deviceAttributesSubscribeTopic')}
              />
            </div>
            <SwitchField
              label="Acknowledge a bad payload"
              description="Otherwise an MQTT 3 device that sends one is disconnected."
              of={configuration.at('sendAckOnValidationException')}
            />
          </Panel>
          <PayloadFields
            isMqtt
            of={configuration.at('transportPayloadTypeConfiguration').or(AS_JSON)}
          />
        </>
      )}
      {transportType === 'COAP' && (
        <PayloadFields
          of={configuration
            .at('coapDeviceTypeConfiguration')
            .at('transportPayloadTypeConfiguration')
            .or(AS_JSON)}
        />
      )}
    </>
  );
}

function PayloadFields({ of, isMqtt }: { of: Binding<Payloads>; isMqtt?: boolean }): ReactNode {
  const format = of.value.transportPayloadType;
  return (
    <Panel title="Payloads">
      <ChoiceField
        label="Format"
        choices={{ JSON: 'JSON', PROTOBUF: 'Protobuf' }}
        of={{ value: format, set: (chosen) => of.set(chosen === 'JSON' ? AS_JSON : AS_PROTOBUF) }}
      />
      {format === 'PROTOBUF' && (
        <>
          {(Object.keys(SCHEMAS) as SchemaField[]).map((field) => (
            <LongTextField
              key={field}
              code
              required
              label={`${SCHEMAS[field][0]} schema`}
              of={of.at(field)}
            />
          ))}
          {isMqtt && (
            <SwitchField
              label="Also accept JSON"
              of={of.at('enableCompatibilityWithJsonPayloadFormat')}
            />
          )}
          {isMqtt && (
            <SwitchField
              label="Send JSON on the standard topics"
              of={of.at('useJsonPayloadFormatForDefaultDownlinkTopics')}
            />
          )}
        </>
      )}
    </Panel>
  );
}
