import type { AttributeEntry, compileSchemas, RpcPush } from '@thornbill/messages';
import {
  BadInputError,
  type Json,
  JsonNumber,
  type JsonObject,
  parseJson,
  setMember,
  stringifyJson,
  toValue,
} from '@thornbill/model';
import {
  type Downlink,
  type PayloadFormat,
  SharedAttributes,
  type Uplink,
  type WriteOptions,
} from './payload-format.js';
import { decodeToJson, encodeFromJson } from './protobuf-json.js';
import { layout } from './protobuf-layouts.js';

type Schemas = ReturnType<typeof compileSchemas>;

/** By a `Kv`'s type, the field that holds its value. */
const VALUE_FIELDS = ['bool', 'long', 'double', 'string', 'json'];

/** Uploads and RPC follow the profile's schemas. Everything else has a fixed layout. */
export class ProtobufFormat implements PayloadFormat {
  readonly isJson = false;

  constructor(private readonly schemas: Schemas | undefined) {}

  read(uplink: Uplink, payload: Buffer): Json {
    if (uplink === 'telemetry' || uplink === 'attributes') {
      const body = decodeToJson(this.schema(uplink), payload);
      // A device without a clock leaves out `ts`.
      const isUntimed = uplink === 'telemetry' && this.schema(uplink).fields.ts && body.size === 1;
      const values = isUntimed ? body.get('values') : undefined;
      return values instanceof Map ? values : body;
    }
    const body = decodeToJson(layout(uplink), payload);
    switch (uplink) {
      case 'rpcRequest':
        return body.set('params', jsonOrText(body.get('params') as string));
      case 'gatewayRpcReply':
        return body.set('data', jsonOrText(body.get('data') as string));
      case 'provision':
        return flattened(body);
      case 'gatewayTelemetry':
        return byChild(body, (data, earlier) => [
          ...((earlier ?? []) as Json[]),
          ...listOf(data, 'samples').map(toSample),
        ]);
      case 'gatewayAttributes':
        return byChild(body, (data, earlier) => {
          const isShared = data.get('shared') === true;
          if (earlier && isShared !== earlier instanceof SharedAttributes)
            throw new BadInputError('One message may write only one scope of a device');
          const entries = [...((earlier ?? []) as JsonObject), ...valuesOf(data)];
          return isShared ? new SharedAttributes(entries) : new Map(entries);
        });
      case 'gatewayClaim':
        return byChild(body, (data) => data);
      default:
        return body;
    }
  }

  readReply(payload: Buffer): string {
    return stringifyJson(decodeToJson(this.schema('rpcResponse'), payload));
  }

  write(downlink: Downlink, { child }: WriteOptions = {}): Buffer {
    if (downlink.kind === 'childDropped')
      return encode('gatewayDisconnect', {
        device: child ?? '',
        reason: String(downlink.reasonCode),
      });
    const message = this.messageOf(downlink, child !== undefined);
    return child === undefined
      ? message
      : encode('toChild', { device: child, message: message.toString('base64') });
  }

  private messageOf(
    downlink: Exclude<Downlink, { kind: 'childDropped' }>,
    isForChild: boolean,
  ): Buffer {
    switch (downlink.kind) {
      case 'attributeUpdate':
        return encode(downlink.kind, {
          updated: downlink.updated.map(toTsKv),
          deleted: downlink.deleted,
        });
      case 'attributeResponse':
        return encode(downlink.kind, {
          requestId: String(downlink.requestId),
          client: downlink.client.map(toTsKv),
          shared: downlink.shared.map(toTsKv),
          isMultiple: downlink.isMultiple ?? false,
        });
      case 'rpcAnswer': {
        const outcome = downlink.isTimeout ? { error: 'timeout' } : { payload: downlink.text };
        return encode(downlink.kind, { requestId: String(downlink.requestId), ...outcome });
      }
      case 'provisioned': {
        const { status, credentialsType, credentials } = downlink.response;
        return encode(downlink.kind, {
          status,
          credentialsType: credentialsType || null,
          credentials,
        });
      }
      case 'rpcPush': {
        if (isForChild) return childRpc(downlink);
        const { method, params } = downlink.call;
        const fields = { method, requestId: String(downlink.number), params: parseJson(params) };
        return encodeFromJson(this.schema('rpcRequest'), objectOf(fields));
      }
    }
  }

  private schema(name: keyof Schemas): Schemas[keyof Schemas] {
    if (this.schemas === undefined)
      throw new BadInputError("The device's profile has no protobuf schemas");
    return this.schemas[name];
  }
}

function objectOf(fields: Partial<Record<string, Json>>): JsonObject {
  return new Map(Object.entries(fields).map(([name, value]) => [name, value ?? null]));
}

function encode(name: string, fields: Partial<Record<string, Json>>): Buffer {
  return encodeFromJson(layout(name), objectOf(fields));
}

function childRpc({ call, number }: RpcPush): Buffer {
  const id = Buffer.from(call.id.replaceAll('-', ''), 'hex');
  return encode('gatewayRpc', {
    requestId: String(number),
    method: call.method,
    params: call.params,
    expirationTime: String(call.expiresAt),
    idHigh: String(id.readBigInt64BE(0)),
    idLow: String(id.readBigInt64BE(8)),
    oneway: call.isOneway,
    persisted: call.isPersistent,
  });
}

function toTsKv({ key, json, ts }: AttributeEntry): Json {
  const parsed = parseJson(json) ?? '';
  const type = ['boolean', 'bigint', 'number', 'string', 'object'].indexOf(typeof toValue(parsed));
  const kv = objectOf({ key, type: String(type), [VALUE_FIELDS[type] ?? '']: parsed });
  return objectOf({ ts: String(ts), kv });
}

function jsonOrText(text: string): Json {
  try {
    return text === '' ? null : parseJson(text);
  } catch {
    return text;
  }
}

function flattened(message: JsonObject): JsonObject {
  return new Map(
    [...message].flatMap(([name, value]): [string, Json][] =>
      value instanceof Map ? [...flattened(value)] : [[name, value]],
    ),
  );
}

function listOf(message: JsonObject, name: string): JsonObject[] {
  const list = (message.get(name) ?? []) as JsonObject[];
  if (list.length === 0) throw new BadInputError(`The list of ${name} is empty`);
  return list;
}

function byChild(
  body: JsonObject,
  convert: (data: JsonObject, earlier: Json | undefined) => Json,
): JsonObject {
  const children: JsonObject = new Map();
  for (const child of listOf(body, 'children')) {
    const name = child.get('device') as string;
    children.set(name, convert((child.get('data') ?? new Map()) as JsonObject, children.get(name)));
  }
  return children;
}

function toSample(list: JsonObject): Json {
  const ts = list.get('ts') as JsonNumber;
  return ts.literal === '0' ? valuesOf(list) : objectOf({ ts, values: valuesOf(list) });
}

function valuesOf(message: JsonObject): JsonObject {
  const values: JsonObject = new Map();
  for (const kv of listOf(message, 'kv')) {
    const field = VALUE_FIELDS[Number((kv.get('type') as JsonNumber).literal)];
    if (field === undefined) throw new BadInputError('A value has an unknown type');
    const value = kv.get(field) ?? null;
    setMember(
      values,
      kv.get('key') as string,
      field === 'json' ? parseJson(value as string) : value,
    );
  }
  return values;
}
