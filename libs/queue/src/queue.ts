import { type Codec, MAX_MESSAGE_BYTES } from '@thornbill/messages';
import { toError, TooLargeError } from '@thornbill/model';
import type { Done, Settings } from '@thornbill/runtime';

export interface Topic<Message> {
  readonly name: string;
  /**
   * - `partition`: durable and ordered, read by its one owner.
   * - `inbox`: for one process, and worthless once that is gone.
   * - `requests`: each message goes to any one of the listeners, and is soon worthless.
   */
  readonly kind: 'partition' | 'inbox' | 'requests';
  readonly codec: Codec<Message>;
}

export type QueueRecord<Message> = { readonly offset: number; readonly size: number } & (
  | { readonly message: Message; readonly undecodable?: undefined }
  | { readonly message?: undefined; readonly undecodable: { bytes: Uint8Array; error: Error } }
);

/** Takes records in order. The reader offers no more until the promise resolves. */
export type RecordSink<Message> = (records: readonly QueueRecord<Message>[]) => Promise<void>;

export interface Consumer {
  close(): Promise<void>;
}

export interface PartitionReader extends Consumer {
  /** The next reader starts at `nextOffset`. A commit that fails only costs a replay. */
  commit(nextOffset: number): Promise<void>;
}

export interface PartitionOffsets {
  /** Everything below it is durably committed. */
  readonly committed: number;
  /** Above every message that the partition holds. */
  readonly end: number;
}

export interface BacklogSize {
  readonly messages: number;
  readonly bytes: number;
}

export function backlogBoundOf(settings: Settings): BacklogSize {
  return {
    messages: settings.THORNBILL_QUEUE_MAX_BACKLOG,
    bytes: settings.THORNBILL_QUEUE_MAX_BACKLOG_BYTES,
  };
}

export function reaches(size: BacklogSize, bound: BacklogSize): boolean {
  return size.messages >= bound.messages || size.bytes >= bound.bytes;
}

/** Sends a record as it is, for its reader to decode. */
export const rawCodec: Codec<Uint8Array> = { encode: (bytes) => bytes, decode: (bytes) => bytes };

/** What services talk through. One contract suite runs against every implementation. */
export abstract class Queue {
  abstract open(): Promise<void>;

  /** Finishes the sends under way. */
  abstract close(): Promise<void>;

  /**
   * Never blocks or throws. On a partition, `done` gets no error only once the message is durable,
   * an outage is waited out, and messages keep the order of their calls.
   */
  abstract send<Message>(topic: Topic<Message>, message: Message, done: Done): void;

  /** False while a partition's backlog is at its bound of messages or bytes. New work from outside must then wait. */
  abstract hasRoom(topicName: string): boolean;

  abstract whenRoom(topicName: string): Promise<void>;

  /** Reads a partition from its last commit. The sink is first called after this has resolved. */
  abstract read<Message>(
    topic: Topic<Message>,
    sink: RecordSink<Message>,
  ): Promise<PartitionReader>;

  /** Listens on an inbox or a request topic. An inbox gets whatever is sent after this resolves. */
  abstract listen<Message>(
    topic: Topic<Message>,
    listener: (message: Message) => void,
  ): Promise<Consumer>;

  /** How many messages of each partition are not yet committed. */
  abstract backlog(topicNames: readonly string[]): Promise<Map<string, number>>;

  /**
   * Once `committed` reaches the `end` of an earlier call, all that the partition held at that call
   * is durably committed. Offsets are not counts. A Kafka topic that is deleted starts again at 0,
   * so an `end` below an earlier one means that the earlier messages are gone.
   */
  abstract offsets(topicNames: readonly string[]): Promise<Map<string, PartitionOffsets>>;

  /** Deletes partitions, with whatever they hold. */
  abstract remove(topicNames: readonly string[]): Promise<void>;
}

/** The bytes of a message, or the reason why no queue takes it. */
export function encodeMessage<Message>(
  topic: Pick<Topic<Message>, 'codec'>,
  message: Message,
): Uint8Array | Error {
  try {
    const bytes = topic.codec.encode(message);
    if (bytes.length <= MAX_MESSAGE_BYTES) return bytes;
    return new TooLargeError(`A message exceeds the limit of ${MAX_MESSAGE_BYTES} bytes`);
  } catch (error) {
    return toError(error);
  }
}

export function decodeRecord<Message>(
  topic: Topic<Message>,
  offset: number,
  bytes: Uint8Array,
): QueueRecord<Message> {
  const size = bytes.length;
  try {
    return { offset, size, message: topic.codec.decode(bytes) };
  } catch (error) {
    return { offset, size, undecodable: { bytes, error: toError(error) } };
  }
}
