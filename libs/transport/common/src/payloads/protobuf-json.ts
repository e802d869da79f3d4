import {
  BadInputError,
  type Json,
  JsonNumber,
  type JsonObject,
  stringifyJson,
  toError,
  toObject,
  valueToJson,
} from '@thornbill/model';
import protobuf, { type Field, type Type } from 'protobufjs';

// Protobuf's JSON mapping, but with 64-bit integers as exact numbers.

type Members = Record<string, unknown>;

const INTEGER = /^-?\d{1,20}$/;

export function decodeToJson(type: Type, payload: Buffer): JsonObject {
  try {
    return messageToJson(type, type.decode(payload));
  } catch (error) {
    throw new BadInputError(`The payload is no ${type.name} message: ${toError(error).message}`);
  }
}

export function encodeFromJson(type: Type, json: Json): Buffer {
  const bytes = type.encode(messageFromJson(type, json)).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function messageToJson(type: Type, message: Members): JsonObject {
  const members: JsonObject = new Map();
  for (const field of type.fieldsArray) {
    const { name } = field;
    const value = message[name];
    const toJson = (each: unknown): Json => fieldToJson(field, each);
    if (field.map) {
      members.set(
        name,
        new Map(Object.entries(value as Members).map(([key, each]) => [key, toJson(each)])),
      );
    } else if (field.repeated) {
      members.set(name, (value as unknown[]).map(toJson));
    } else if (
      Object.hasOwn(message, name) ||
      !(field.partOf ?? field.resolvedType instanceof protobuf.Type)
    ) {
      members.set(name, toJson(value));
    }
  }
  return members;
}

function fieldToJson({ type, resolvedType }: Field, value: unknown): Json {
  if (resolvedType instanceof protobuf.Type)
    return messageToJson(resolvedType, (value ?? resolvedType.create()) as Members);
  if (resolvedType)
    return resolvedType.valuesById[value as number] ?? new JsonNumber(String(value));
  switch (type) {
    case 'string':
      // The database can store neither.
      if ((value as string).includes('\0')) throw new Error('a NUL character is not allowed');
      return (value as string).toWellFormed();
    case 'bool':
      return value as boolean;
    case 'bytes':
      return Buffer.from(value as Uint8Array).toString('base64');
    case 'float':
    case 'double': {
      const number = type === 'float' ? shortestFloat(value as number) : (value as number);
      return Number.isFinite(number) ? new JsonNumber(valueToJson(number)) : String(number);
    }
    default:
      return new JsonNumber(String(value));
  }
}

/** 0.1 and not 0.10000000149011612. */
function shortestFloat(float: number): number {
  for (let digits = 1; digits < 10; digits++) {
    const short = Number(float.toPrecision(digits));
    if (Math.fround(short) === float) return short;
  }
  return float;
}

function messageFromJson(type: Type, json: Json): Members {
  const message: Members = {};
  for (const [key, value] of toObject(json, type.name)) {
    const field = type.fieldsArray.find(
      ({ name }) =>
        name === key ||
        name === key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
    );
    if (field === undefined || value === null) continue;
    const fromJson = (each: Json): unknown => fieldFromJson(field, each);
    if (field.map) {
      message[field.name] = Object.fromEntries(
        Array.from(toObject(value, key), ([name, each]) => [name, fromJson(each)]),
      );
    } else if (field.repeated) {
      if (!Array.isArray(value)) throw new BadInputError(`${key} must be an array`);
      message[field.name] = value.map(fromJson);
    } else {
      message[field.name] = fromJson(value);
    }
  }
  return message;
}

function fieldFromJson({ name, type, resolvedType }: Field, json: Json): unknown {
  if (resolvedType instanceof protobuf.Type) return messageFromJson(resolvedType, json);
  const text = typeof json === 'string' ? json : stringifyJson(json);
  if (type === 'string') return text;
  if (type === 'bytes') return Buffer.from(text, 'base64');
  if (resolvedType && Object.hasOwn(resolvedType.values, text)) return resolvedType.values[text];
  if (type === 'bool') {
    if (text === 'true' || text === 'false') return text === 'true';
  } else if (type === 'float' || type === 'double') {
    if (text.trim() !== '' && !Number.isNaN(Number(text))) return Number(text);
  } else if (INTEGER.test(text)) {
    const bits = !resolvedType && type.endsWith('64') ? 64 : 32;
    const number = BigInt(text);
    const wrapped = /^(uint|fixed)/.test(type)
      ? BigInt.asUintN(bits, number)
      : BigInt.asIntN(bits, number);
    if (wrapped === number)
      return bits === 32
        ? Number(number)
        : {
            low: Number(BigInt.asIntN(32, number)),
            high: Number(BigInt.asIntN(32, number >> 32n)),
          };
  }
  throw new BadInputError(`${name} must be of type ${type}`);
}
