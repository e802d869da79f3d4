import type { Uuid } from '@thornbill/model';
import type { Call } from './cluster.js';
import { type Codec, codecOf, plainCodec } from './codec.js';
import type { AttributeEntry } from './device-session.js';
import { thornbill } from './generated/proto.js';
import { toTransportDevice, type TransportDevice } from './transport-api.js';

// The calls of the transport API whose answers are not cached.

interface OfDevice {
  readonly tenantId: Uuid;
  readonly deviceId: Uuid;
}

export interface AttributeQuery extends OfDevice {
  /** With no key in either list, every attribute of both scopes. */
  readonly clientKeys: string[];
  readonly sharedKeys: string[];
  readonly isAllShared: boolean;
}

export interface DeviceAttributes {
  readonly client: AttributeEntry[];
  readonly shared: AttributeEntry[];
}

export const readAttributes: Call<AttributeQuery, DeviceAttributes> = {
  pattern: 'readAttributes',
  input: plainCodec(thornbill.AttributeQuery),
  output: plainCodec(thornbill.DeviceAttributes),
};

export interface ChildQuery {
  readonly tenantId: Uuid;
  readonly gatewayId: Uuid;
  readonly name: string;
  readonly type: string;
  /** Set for a child that is connected already. It is then never created. */
  readonly deviceId: Uuid;
}

export interface ChildAnswer {
  readonly device?: TransportDevice | undefined;
  /** Why there is no device. */
  readonly problem?: string | undefined;
}

const childAnswerCodec: Codec<ChildAnswer> = codecOf(
  thornbill.ChildAnswer,
  (answer: ChildAnswer) => answer,
  ({ device, problem }) => (device ? { device: toTransportDevice(device) } : { problem }),
);

export const connectChild: Call<ChildQuery, ChildAnswer> = {
  pattern: 'connectChild',
  input: plainCodec(thornbill.ChildQuery),
  output: childAnswerCodec,
};

export interface Claim extends OfDevice {
  readonly secretKey: string;
  /** 0 for the default. */
  readonly durationMs: number;
}

export const announceClaim: Call<Claim, object> = {
  pattern: 'announceClaim',
  input: plainCodec(thornbill.Claim),
  output: plainCodec(thornbill.Nothing),
};

export interface ProvisionRequest {
  readonly key: string;
  readonly secret: string;
  readonly deviceName: string;
  readonly credentialsType: 'ACCESS_TOKEN' | 'MQTT_BASIC' | 'X509_CERTIFICATE';
  /** The token, the certificate, or JSON of the MQTT fields. Empty to have a token made. */
  readonly credentials: string;
  readonly isGateway: boolean;
}

export interface ProvisionResponse {
  readonly status: 'SUCCESS' | 'NOT_FOUND' | 'FAILURE';
  readonly credentialsType: string;
  readonly credentials: string;
}

export const provisionDevice: Call<ProvisionRequest, ProvisionResponse> = {
  pattern: 'provisionDevice',
  isUnrepeatable: true,
  input: plainCodec(thornbill.ProvisionRequest),
  output: plainCodec(thornbill.ProvisionResponse),
};

/** DER, the leaf first. The caller has seen the device prove that it holds the leaf's key. */
export const provisionByChain: Call<{ readonly certificates: Uint8Array[] }, object> = {
  pattern: 'provisionByChain',
  input: plainCodec(thornbill.CertificateChain),
  output: plainCodec(thornbill.Nothing),
};

export type OtaType = 'FIRMWARE' | 'SOFTWARE';

export interface AssignedPackage {
  /** Empty if none is assigned. */
  readonly id: Uuid;
  readonly title: string;
  readonly version: string;
  readonly fileName: string;
  readonly contentType: string;
  readonly size: number;
  readonly isExternal: boolean;
}

export interface PackageQuery extends OfDevice {
  readonly type: OtaType;
}

export const assignedPackage: Call<PackageQuery, AssignedPackage> = {
  pattern: 'assignedPackage',
  input: plainCodec(thornbill.PackageQuery),
  output: plainCodec(thornbill.AssignedPackage),
};

export interface PieceQuery {
  readonly tenantId: Uuid;
  readonly packageId: Uuid;
  readonly position: number;
}

/** A package's file is stored in numbered pieces. One that does not exist is empty. */
export const packagePiece: Call<PieceQuery, { readonly bytes: Uint8Array }> = {
  pattern: 'packagePiece',
  input: plainCodec(thornbill.PieceQuery),
  output: plainCodec(thornbill.Piece),
};
