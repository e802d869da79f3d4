import type { KafkaMessage, Message } from 'kafkajs';
import { joinedSize, readRecords, writeRecords } from '../length-prefixed.js';
import { decodeRecord, type QueueRecord, type Topic } from '../queue.js';

/**
 * kafkajs spends more on a record than we do on a message, so the messages of one write share a
 * record: a pack. Its key is `pack`, and its value holds them with their lengths.
 * Any other record is taken as one bare message.
 *
 * The record at Kafka offset `n` holds the queue offsets that end just below `(n + 1) * PACK_SIZE`.
 * So the offset after its last message is exactly where the next record's range begins.
 */
export const PACK_SIZE = 1024;

const PACK_KEY = Buffer.from('pack');

export function pack(messages: readonly Uint8Array[], partition: number | undefined): Message[] {
  return Array.from({ length: Math.ceil(messages.length / PACK_SIZE) }, (_, index) => {
    const members = messages.slice(index * PACK_SIZE, (index + 1) * PACK_SIZE);
    const value = Buffer.allocUnsafe(joinedSize(members));
    writeRecords(members, value);
    return { key: PACK_KEY, value, partition };
  });
}

/** A record's messages. A pack that is not well formed comes out whole. */
export function unpack({ key, value }: KafkaMessage): Buffer[] {
  if (value === null || !key?.equals(PACK_KEY)) return [value ?? Buffer.alloc(0)];
  const messages = readRecords(value, PACK_SIZE);
  return messages?.length ? messages : [value];
}

/** The queue offset that follows a record's last message. */
export function offsetAfter(record: KafkaMessage): number {
  return (Number(record.offset) + 1) * PACK_SIZE;
}

/** The Kafka offset of the record that holds a queue offset. */
export function recordOffsetOf(offset: number): number {
  return Math.floor(offset / PACK_SIZE);
}

/** The messages at or after the queue offset `from`, with `shift` added to their offsets. */
export function decodeRecords<Decoded>(
  topic: Topic<Decoded>,
  records: readonly KafkaMessage[],
  from = 0,
  shift = 0,
): QueueRecord<Decoded>[] {
  const decoded: QueueRecord<Decoded>[] = [];
  for (const record of records) {
    const messages = unpack(record);
    let offset = offsetAfter(record) - messages.length;
    for (const bytes of messages) {
      if (offset >= from) decoded.push(decodeRecord(topic, offset + shift, bytes));
      offset++;
    }
  }
  return decoded;
}
