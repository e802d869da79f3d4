import { BadInputError, toError } from '@thornbill/model';
import protobuf, { type Type } from 'protobufjs';

/** The proto3 texts of a device profile. An empty one means the default. */
export interface ProfileSchemas {
  readonly telemetry: string;
  readonly attributes: string;
  readonly rpcRequest: string;
  readonly rpcResponse: string;
}

const MAX_SCHEMA_LENGTH = 65_536;

const DEFAULTS: ProfileSchemas = {
  telemetry: '',
  attributes: '',
  rpcRequest: `syntax = "proto3"; message RpcRequest {
    optional string method = 1; optional int32 requestId = 2; optional string params = 3; }`,
  rpcResponse: 'syntax = "proto3"; message RpcResponse { optional string payload = 1; }',
};

/** The root of each schema: its last top-level message. Throws a `BadInputError` that names the fault. */
export function compileSchemas(schemas: ProfileSchemas): Record<keyof ProfileSchemas, Type> {
  const compile = (name: keyof ProfileSchemas, check?: (root: Type) => void): Type => {
    try {
      const root = rootOf(schemas[name].trim() || DEFAULTS[name]);
      check?.(root);
      return root;
    } catch (error) {
      throw new BadInputError(`Invalid ${name} proto schema: ${toError(error).message}`);
    }
  };
  return {
    telemetry: compile('telemetry', checkTelemetry),
    attributes: compile('attributes'),
    rpcRequest: compile('rpcRequest', checkRpcRequest),
    rpcResponse: compile('rpcResponse'),
  };
}

function rootOf(text: string): Type {
  if (text.length > MAX_SCHEMA_LENGTH)
    throw new Error(`it exceeds ${MAX_SCHEMA_LENGTH} characters`);
  const code = text.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, ' ');
  if (!/^\s*syntax\s*=\s*["']proto3["']/.test(code))
    throw new Error('it must start with syntax = "proto3";');
  // Before the parser sees them, as it builds objects from an option's name.
  const refused =
    /[;{}]\s*(import|option|extend|extensions|reserved|required|group|service)\b|\[/.exec(code);
  if (refused) throw new Error(`${refused[1] ?? 'a field option'} is not supported`);

  const { root, package: name } = protobuf.parse(code);
  root.resolveAll();
  const scope = name ? root.define(name) : root;
  const last = scope.nestedArray.findLast((each) => each instanceof protobuf.Type);
  if (last === undefined) throw new Error('it has no message');
  return last;
}

function checkTelemetry({ fields: { ts, values }, fieldsArray }: Type): void {
  if (fieldsArray.length !== 2 || ts === undefined || values === undefined) return;
  if (ts.type !== 'int64' || !ts.hasPresence) throw new Error('ts must be an optional int64');
  if (!(values.resolvedType instanceof protobuf.Type) || values.repeated)
    throw new Error('values must be a message');
}

function checkRpcRequest({ fields: { method, requestId, params }, fieldsArray }: Type): void {
  const isRight =
    fieldsArray.length === 3 &&
    method?.type === 'string' &&
    requestId?.type === 'int32' &&
    params !== undefined &&
    !fieldsArray.some(({ repeated }) => repeated);
  if (!isRight) throw new Error('it needs exactly string method, int32 requestId and params');
}
