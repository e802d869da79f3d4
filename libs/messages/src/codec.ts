import protobuf, { type Reader, type Writer } from 'protobufjs/minimal.js';

export interface Codec<Message> {
  encode(message: Message): Uint8Array;
  /** Throws on bytes that are not such a message. */
  decode(bytes: Uint8Array): Message;
}

interface Generated<Fields, Decoded> {
  encode(fields: Fields, writer: Writer): Writer;
  decode(reader: Reader): Decoded;
}

/** The library joins a short string from pieces, which then burden every look-up and collection. */
class FlatStringReader extends protobuf.BufferReader {
  constructor(bytes: Uint8Array) {
    super(Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes));
  }

  override stringVerify(): string {
    const start = this.pos;
    const text = this.string();
    if (!text.includes('\uFFFD')) return text;
    this.pos = start;
    return super.stringVerify();
  }
}

/** Used again, so that its buffer need not grow anew for each message. One that threw is dropped. */
let spareWriter: Writer | undefined;

/** Joins a generated class to our own type, which tells "absent" from "empty" and is checked. */
export function codecOf<Message, Fields, Decoded>(
  generated: Generated<Fields, Decoded>,
  toFields: (message: Message) => NoInfer<Fields>,
  fromDecoded: (decoded: Decoded, bytes: Uint8Array) => Message,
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
    decode: (bytes) => fromDecoded(generated.decode(new FlatStringReader(bytes)), bytes),
  };
}

/** For a message whose own fields are the generated ones. */
export function same<Message>(message: Message): Message {
  return message;
}

/** The same, where our type is narrower: only our own processes write these. */
export function plainCodec<Message extends Fields, Fields, Decoded>(
  generated: Generated<Fields, Decoded>,
): Codec<Message> {
  return codecOf(generated, same<Message>, (decoded) => decoded as unknown as Message);
}

/** A decoded member of a `oneof`, tagged. It is not copied: its defaults live on its prototype. */
export function memberOf<Kind extends string>(
  decoded: Partial<Record<Kind, object | null>>,
  kind: Kind | undefined,
): unknown {
  if (kind === undefined) throw new Error('The record holds nothing known');
  return Object.assign(decoded[kind] ?? {}, { kind });
}
