import type { Writer } from 'protobufjs';

export interface Codec<Message> {
  encode(message: Message): Uint8Array;
  /** Throws on bytes that are not such a message. */
  decode(bytes: Uint8Array): Message;
}

interface Generated<Fields, Decoded> {
  encode(fields: Fields): Writer;
  decode(bytes: Uint8Array): Decoded;
}

/** Joins a generated class to our own type, which tells "absent" from "empty" and is checked. */
export function codecOf<Message, Fields, Decoded>(
  generated: Generated<Fields, Decoded>,
  toFields: (message: Message) => NoInfer<Fields>,
  fromDecoded: (decoded: Decoded) => Message,
): Codec<Message> {
  return {
    encode: (message) => generated.encode(toFields(message)).finish(),
    decode: (bytes) => fromDecoded(generated.decode(bytes)),
  };
}

/** For a message whose own fields are the generated ones. */
export function same<Message>(message: Message): Message {
  return message;
}
