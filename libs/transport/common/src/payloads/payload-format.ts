import type {
  AttributeUpdate,
  DeviceAttributes,
  ProvisionResponse,
  RpcAnswer,
  RpcPush,
} from '@thornbill/messages';
import type { Json } from '@thornbill/model';

export type GatewayUplink =
  | 'gatewayConnect'
  | 'gatewayDisconnect'
  | 'gatewayTelemetry'
  | 'gatewayAttributes'
  | 'gatewayClaim'
  | 'gatewayAttributeRequest'
  | 'gatewayRpcReply';

export type Uplink =
  | 'telemetry'
  | 'attributes'
  | 'attributeRequest'
  | 'claim'
  | 'rpcRequest'
  | 'provision'
  | GatewayUplink;

export interface AttributeResponse extends DeviceAttributes {
  readonly kind: 'attributeResponse';
  readonly requestId: number;
  /** A gateway asked for several keys. */
  readonly isMultiple?: boolean;
}

export type Downlink =
  | AttributeUpdate
  | AttributeResponse
  | RpcPush
  | (RpcAnswer & { readonly isTimeout?: boolean })
  | { readonly kind: 'provisioned'; readonly response: ProvisionResponse }
  | { readonly kind: 'childDropped'; readonly reasonCode: number };

export interface WriteOptions {
  /** The name of the gateway's child that it is for. */
  readonly child?: string | undefined;
  /** The topic carries the number of an RPC, so JSON does not. */
  readonly isNumberInTopic?: boolean;
}

/** Every format reads into the JSON shape of the request, so that what follows is written once. Throws `BadInputError`. */
export interface PayloadFormat {
  readonly isJson: boolean;
  read(uplink: Uplink, payload: Buffer): Json;
  /** A reply to an RPC, which is passed on as text. */
  readReply(payload: Buffer): string;
  write(downlink: Downlink, options?: WriteOptions): Buffer;
}

/** Marks attributes that a gateway writes to the shared scope, which only protobuf can ask for. */
export class SharedAttributes extends Map<string, Json> {}
