// A topic that is deleted and made again has the same name and offsets, but a new id. Only version
// 10 of the metadata request (Kafka 2.8) tells it, and kafkajs stops at version 6.
import type { Broker } from 'kafkajs';
import { createRequire } from 'node:module';

/** Undefined on a broker that has no ids. */
export type TopicId = string | undefined;

interface Encoder {
  writeUVarInt(value: number): Encoder;
  writeUVarIntString(value: string): Encoder;
  writeUVarIntArray(items: Encoder[]): Encoder;
  writeBuffer(bytes: Buffer): Encoder;
}

interface Decoder {
  readInt16(): number;
  readUVarInt(): number;
  readUVarIntString(): string;
  readUVarIntArray(readItem: () => unknown): unknown;
  readBytes(length: number): Buffer;
  forward(length: number): void;
}

/** Missing from kafkajs's typings. */
interface RawBroker {
  readonly versions: Record<number, { maxVersion: number } | undefined>;
  readonly connectionPool: { send(exchange: object): Promise<Map<string, TopicId>> };
}

const require = createRequire(import.meta.url);
const Encoder = require('kafkajs/src/protocol/encoder') as new () => Encoder;
const Decoder = require('kafkajs/src/protocol/decoder') as new (bytes: Buffer) => Decoder;
const { createErrorFromCode } = require('kafkajs/src/protocol/error') as {
  createErrorFromCode: (code: number) => Error;
};

const METADATA = { apiKey: 3, apiVersion: 10, apiName: 'Metadata' };
const NO_TAGS = 0;
const NO_ID = Buffer.alloc(16);
/** Create no topic, and list no permissions of the cluster or of topics. */
const NO_OPTIONS = Buffer.alloc(3);

/** Rejects if one of the topics is missing. */
export async function fetchTopicIds(
  broker: Broker,
  topics: readonly string[],
): Promise<Map<string, TopicId>> {
  const { versions, connectionPool } = broker as unknown as RawBroker;
  if ((versions[METADATA.apiKey]?.maxVersion ?? 0) < METADATA.apiVersion) return new Map();
  return connectionPool.send({
    request: { ...METADATA, encode: () => encode(topics) },
    response: { decode: (bytes: Buffer) => bytes, parse },
  });
}

function encode(topics: readonly string[]): Encoder {
  const entryOf = (name: string): Encoder =>
    new Encoder().writeBuffer(NO_ID).writeUVarIntString(name).writeUVarInt(NO_TAGS);
  return new Encoder()
    .writeUVarInt(NO_TAGS)
    .writeUVarIntArray(topics.map(entryOf))
    .writeBuffer(NO_OPTIONS)
    .writeUVarInt(NO_TAGS);
}

function parse(bytes: Buffer): Map<string, TopicId> {
  const decoder = new Decoder(bytes);
  const skipTags = (): void => {
    for (let count = decoder.readUVarInt(); count > 0; count--) {
      decoder.readUVarInt();
      decoder.forward(decoder.readUVarInt());
    }
  };
  const skipBroker = (): void => {
    decoder.forward(4); // id
    decoder.readUVarIntString(); // host
    decoder.forward(4); // port
    decoder.readUVarIntString(); // rack
    skipTags();
  };
  const skipPartition = (): void => {
    decoder.forward(14); // error, index, leader and its epoch
    // The replicas, those in sync, and those offline.
    for (let list = 0; list < 3; list++) decoder.readUVarIntArray(() => decoder.forward(4));
    skipTags();
  };

  skipTags();
  decoder.forward(4); // throttle time
  decoder.readUVarIntArray(skipBroker);
  decoder.readUVarIntString(); // cluster id
  decoder.forward(4); // controller id
  const ids = new Map<string, TopicId>();
  decoder.readUVarIntArray(() => {
    const errorCode = decoder.readInt16();
    if (errorCode !== 0) throw createErrorFromCode(errorCode);
    const name = decoder.readUVarIntString();
    const id = decoder.readBytes(NO_ID.length);
    if (!id.equals(NO_ID)) ids.set(name, id.toString('base64url'));
    decoder.forward(1); // is internal
    decoder.readUVarIntArray(skipPartition);
    decoder.forward(4); // permissions
    skipTags();
  });
  return ids;
}
