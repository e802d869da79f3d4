import { compileSchemas, type TransportProfile } from '@thornbill/messages';
import { BadInputError } from '@thornbill/model';
import { JSON_FORMAT } from './json-format.js';
import type { PayloadFormat } from './payload-format.js';
import { ProtobufFormat } from './protobuf-format.js';

/** Which format a profile's devices use where a topic does not say. */
export interface ProfileFormats {
  readonly uplink: PayloadFormat;
  readonly downlink: PayloadFormat;
  /** On the `v1/devices/me` topics. */
  readonly v1Downlink: PayloadFormat;
  /** Where a topic asks for protobuf. */
  readonly protobuf: PayloadFormat;
}

/** The messages that need no schema. */
export const FIXED_PROTOBUF: PayloadFormat = new ProtobufFormat(undefined);

const JSON_PROFILE: ProfileFormats = {
  uplink: JSON_FORMAT,
  downlink: JSON_FORMAT,
  v1Downlink: JSON_FORMAT,
  protobuf: FIXED_PROTOBUF,
};
const known = new WeakMap<TransportProfile, ProfileFormats>();

export function formatsOf(profile: TransportProfile): ProfileFormats {
  if (profile.protobuf === undefined) return JSON_PROFILE;
  let formats = known.get(profile);
  if (formats === undefined) {
    const { acceptsJson, sendsJson } = profile.protobuf;
    const protobuf = new ProtobufFormat(compileSchemas(profile.protobuf));
    formats = {
      uplink: acceptsJson ? eitherOf(protobuf) : protobuf,
      downlink: protobuf,
      v1Downlink: acceptsJson && sendsJson ? JSON_FORMAT : protobuf,
      protobuf,
    };
    known.set(profile, formats);
  }
  return formats;
}

/** JSON starts with a byte that no proto3 message can: `{` and `[` would open a group. */
function eitherOf(protobuf: PayloadFormat): PayloadFormat {
  const either = <Result>(payload: Buffer, read: (format: PayloadFormat) => Result): Result => {
    if (/^[{[]/.test(payload.toString('latin1', 0, 1))) return read(JSON_FORMAT);
    try {
      return read(protobuf);
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
      return read(JSON_FORMAT);
    }
  };
  return {
    isJson: false,
    read: (uplink, payload) => either(payload, (format) => format.read(uplink, payload)),
    readReply: (payload) => either(payload, (format) => format.readReply(payload)),
    write: (downlink, options) => protobuf.write(downlink, options),
  };
}
