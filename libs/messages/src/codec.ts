import protobuf, { type Writer } from 'protobufjs/minimal.js';

export interface Codec<Message> {
  encode(message: Message): Uint8Array;
  /** Throws on bytes that are not such a message. */
  decode(bytes: Uint8Array): Message;
}

interface Generated<Fields, Decoded> {
  encode(fields: Fields, writer: Writer): Writer;
  decode(bytes: Uint8Array): Decoded;
}

/** Used again, so that its buffer need not grow anew for each message. One that threw is dropped. */
let spareWriter: Writer | undefined;

/** Joins a generated class to our own type, which tells "absent" from "empty" and is checked. */
export function codecOf<Message, Fields, Decoded>(
  generated: Generated<Fields, Decoded>,
  toFields: (message: Message) => NoInfer<Fields>,
  fromDecoded: (decoded: Decoded) => Message,
): Codec<Message> {
  return {
    encode: (message) => {
      const fields = toFields(message);
      const writer = spareWriter ?? protobuf.Writer.create();
      spareWriter = undefined;
      const bytes = generated.encode(fields, writer).finish();
      spareWriter = writer.reset();
      return bytes;
    },
    decode: (bytes) => fromDecoded(generated.decode(bytes)),
  };
}

/** For a message whose own fields are the generated ones. */
export function same<Message>(message: Message): Message {
  return message;
}
