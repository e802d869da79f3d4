import type { AttributeEntry, ProvisionResponse } from '@thornbill/messages';
import { parseUpload } from '@thornbill/model';
import type { AttributeResponse, Downlink, PayloadFormat, WriteOptions } from './payload-format.js';

const PROVISION_ERRORS = {
  NOT_FOUND: 'Provision data was not found!',
  FAILURE: 'Failed to provision device!',
};

export const JSON_FORMAT: PayloadFormat = {
  isJson: true,
  read: (uplink, payload) =>
    uplink === 'claim' && payload.length === 0 ? null : parseUpload(payload.toString()),
  readReply: (payload) => payload.toString(),
  write: (downlink, options = {}) => Buffer.from(textOf(downlink, options)),
};

/** Values are JSON already, and must keep their exact text. */
function textOf(downlink: Downlink, { child, isNumberInTopic }: WriteOptions): string {
  const device = `"device":${JSON.stringify(child ?? '')}`;
  const addressed = (data: string): string =>
    child === undefined ? data : `{${device},"data":${data}}`;
  switch (downlink.kind) {
    case 'attributeUpdate': {
      const { updated, deleted } = downlink;
      return addressed(deleted.length > 0 ? JSON.stringify({ deleted }) : objectOf(updated));
    }
    case 'attributeResponse':
      return child === undefined
        ? byScope(downlink)
        : `{"id":${downlink.requestId},${device}${childValues(downlink)}}`;
    case 'rpcPush': {
      const { number, call } = downlink;
      const id = isNumberInTopic ? '' : `"id":${number},`;
      return addressed(`{${id}"method":${JSON.stringify(call.method)},"params":${call.params}}`);
    }
    case 'rpcAnswer':
      return downlink.text;
    case 'provisioned':
      return JSON.stringify(provisioned(downlink.response));
    case 'childDropped':
      return `{${device},"reason":${downlink.reasonCode}}`;
  }
}

function objectOf(entries: Iterable<AttributeEntry>): string {
  return `{${Array.from(entries, ({ key, json }) => `${JSON.stringify(key)}:${json}`).join()}}`;
}

function byScope(response: AttributeResponse): string {
  const scopes = (['client', 'shared'] as const).filter((scope) => response[scope].length > 0);
  return `{${scopes.map((scope) => `"${scope}":${objectOf(response[scope])}`).join()}}`;
}

function childValues({ client, shared, isMultiple }: AttributeResponse): string {
  const entries = new Map([...client, ...shared].map((entry) => [entry.key, entry]));
  const [first] = entries.values();
  if (first === undefined) return '';
  return isMultiple ? `,"values":${objectOf(entries.values())}` : `,"value":${first.json}`;
}

function provisioned({ status, credentialsType, credentials }: ProvisionResponse): object {
  if (status !== 'SUCCESS') return { errorMsg: PROVISION_ERRORS[status], status };
  const credentialsValue: unknown =
    credentialsType === 'MQTT_BASIC' ? JSON.parse(credentials) : credentials;
  return { credentialsValue, credentialsType, status };
}
