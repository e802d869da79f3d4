import protobuf, { type Field, type Type } from 'protobufjs';

const MAX_DEPTH = 5;

/** A reading that fits a profile's telemetry schema: its first plain field, with a made-up value. */
export function sampleTelemetry(root: Type, now: number): Uint8Array {
  const { ts, values } = root.fields;
  const isTimed = root.fieldsArray.length === 2 && ts && values;
  const sample = isTimed ? { ts: now, values: sampleOf(values, 1) } : membersOf(root, 0);
  return root.encode(root.fromObject(sample)).finish();
}

function membersOf({ fieldsArray }: Type, depth: number): object {
  const single = fieldsArray.filter(({ repeated, map }) => !repeated && !map);
  const field =
    single.find(({ resolvedType }) => !(resolvedType instanceof protobuf.Type)) ?? single[0];
  return field && depth < MAX_DEPTH ? { [field.name]: sampleOf(field, depth + 1) } : {};
}

function sampleOf({ type, resolvedType }: Field, depth: number): unknown {
  if (resolvedType instanceof protobuf.Type) return membersOf(resolvedType, depth);
  if (resolvedType) return Object.values(resolvedType.values).at(-1);
  if (type === 'bool') return true;
  return type === 'string' || type === 'bytes' ? 'test' : 25;
}
