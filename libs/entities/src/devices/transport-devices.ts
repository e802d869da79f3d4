import type { Sql } from '@thornbill/database';
import { passwordHashOf, type TransportDevice } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import type { Document } from '../common/table.js';
import { awakeMsOf } from '../device-profiles/transport-profile.js';
import { isOn } from '../gateways/gateway-info.js';
import type { DeadLetterLimits } from './dead-letter-limits.js';
import { basicCredentialsOf } from './device-credentials.js';
import type { Device } from './device.js';

type Known = Pick<
  Device,
  'id' | 'tenantId' | 'customerId' | 'name' | 'deviceProfileId' | 'deviceData' | 'additionalInfo'
>;

interface Row extends Known {
  readonly credentialsId: string;
  readonly credentialsType: string;
  readonly credentialsValue: string | null;
  readonly isAlsoUserName: boolean;
  readonly fullLetterKinds: string[];
}

/** What a transport is told of a device whose credentials play no part. */
export function transportDeviceOf(device: Known, fullLetterKinds?: string[]): TransportDevice {
  const { gateway, overwriteActivityTime } = device.additionalInfo ?? {};
  return {
    id: device.id,
    tenantId: device.tenantId,
    customerId: device.customerId ?? undefined,
    name: device.name,
    profileId: device.deviceProfileId,
    credentialsType: '',
    passwordHash: '',
    isAlsoUserName: false,
    isGateway: isOn(gateway),
    keepsChildrenActive: overwriteActivityTime === true,
    awakeMs: awakeMsOf(device.deviceData.transportConfiguration as Document | undefined),
    fullLetterKinds,
  };
}

export async function devicesByCredentials(
  sql: Sql,
  { fullKindsSql }: DeadLetterLimits,
  ids: readonly string[],
): Promise<Map<string, TransportDevice>> {
  const rows = await sql.query<Row>(
    `SELECT device.id, tenant_id AS "tenantId", customer_id AS "customerId", name,
       device_profile_id AS "deviceProfileId", device_data AS "deviceData", additional_info AS "additionalInfo",
       credentials_id AS "credentialsId", credentials_type AS "credentialsType",
       CASE credentials_type WHEN 'MQTT_BASIC' THEN credentials_value END AS "credentialsValue",
       (SELECT true FROM device_credentials other
        WHERE other.credentials_type = 'MQTT_BASIC' AND other.id <> own.id
          AND other.credentials_value::json ->> 'userName' = own.credentials_id COLLATE "default"
        LIMIT 1) IS NOT NULL AS "isAlsoUserName", ${fullKindsSql} AS "fullLetterKinds"
     FROM device_credentials own JOIN device ON device.id = device_id WHERE credentials_id = ANY($1)`,
    // PostgreSQL refuses a NUL, which would fail the look-up of all the others.
    [ids.filter((id) => !id.includes('\0'))],
  );
  return new Map(
    rows.map((row) => [
      row.credentialsId,
      {
        ...transportDeviceOf(row, row.fullLetterKinds),
        credentialsType: row.credentialsType,
        isAlsoUserName: row.isAlsoUserName,
        ...(row.credentialsValue !== null && basicFields(row.id, row.credentialsValue)),
      },
    ]),
  );
}

function basicFields(deviceId: Uuid, value: string): Partial<TransportDevice> {
  const { clientId, userName, password } = basicCredentialsOf(value);
  return {
    credentialsType:
      clientId && userName ? 'MQTT_PAIR' : clientId ? 'MQTT_CLIENT_ID' : 'MQTT_USER_NAME',
    passwordHash: password ? passwordHashOf(deviceId, password) : '',
  };
}
