import {
  apiJson,
  CREDENTIALS_TYPES,
  type Device,
  type DeviceCredentials,
  deviceKind,
  type DeviceWithState,
} from '@thornbill/entities';
import { z } from 'zod';
import { pageQuery } from '../rest/paging.js';
import {
  document,
  entityFields,
  idOf,
  name,
  queryFlag,
  reference,
  requiredReference,
  tenantEntityFields,
  text,
  uuid,
} from '../rest/schemas.js';

export const deviceSchema = z.object({
  ...tenantEntityFields,
  customerId: reference,
  name,
  type: text,
  label: text,
  deviceProfileId: reference,
  deviceData: document,
  firmwareId: reference,
  softwareId: reference,
  additionalInfo: document,
});

export const deviceInfoSchema = deviceSchema.extend({
  customerTitle: text,
  customerIsPublic: z.boolean(),
  deviceProfileName: z.string(),
  active: z.boolean(),
});

const credentialsFields = z.object({
  credentialsType: z.enum(CREDENTIALS_TYPES),
  credentialsId: text,
  credentialsValue: text,
});

export const credentialsSchema = credentialsFields.extend({
  ...entityFields,
  deviceId: requiredReference,
});

export const deviceWithCredentialsSchema = z.object({
  device: deviceSchema,
  credentials: credentialsFields,
});

export const deviceInfoQuery = pageQuery.extend({
  type: z.string().optional(),
  deviceProfileId: uuid.optional(),
  active: queryFlag.optional(),
});

type InfoQuery = z.output<typeof deviceInfoQuery>;

/** `type` wins over the profile's id. */
export function deviceFilterOf({
  type,
  deviceProfileId,
  active,
}: InfoQuery): Pick<InfoQuery, 'type' | 'deviceProfileId' | 'active'> {
  return type ? { type, active } : { deviceProfileId, active };
}

export type DeviceJson = z.input<typeof deviceSchema>;
export type DeviceInfoJson = z.input<typeof deviceInfoSchema>;
export type CredentialsJson = z.input<typeof credentialsSchema>;

export function deviceJson(device: Device): DeviceJson {
  return apiJson(deviceKind, device);
}

export function deviceInfoJson(device: DeviceWithState): DeviceInfoJson {
  return {
    ...deviceJson(device),
    customerTitle: device.customerTitle,
    customerIsPublic: device.customerIsPublic,
    deviceProfileName: device.type,
    active: device.active,
  };
}

export function credentialsJson({ id, deviceId, ...fields }: DeviceCredentials): CredentialsJson {
  return { ...fields, id: { id }, deviceId: idOf('DEVICE', deviceId) };
}
