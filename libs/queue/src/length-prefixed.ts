// Records in one buffer, each after its length as 32 bits, big-endian. The journal's rows and
// Kafka's records both hold this, so it is a stored format.

const LENGTH_BYTES = 4;

export function prefixedSize(record: Uint8Array): number {
  return LENGTH_BYTES + record.length;
}

export function joinedSize(records: readonly Uint8Array[]): number {
  return records.reduce((sum, record) => sum + prefixedSize(record), 0);
}

/** Writes the records into `target` from `offset` on, and gives the offset after them. */
export function writeRecords(records: readonly Uint8Array[], target: Buffer, offset = 0): number {
  let at = offset;
  for (const record of records) {
    target.set(record, target.writeUInt32BE(record.length, at));
    at += prefixedSize(record);
  }
  return at;
}

/** Views into `joined`. Undefined if it is not well formed, or holds more than `maxCount`. */
export function readRecords(joined: Buffer, maxCount = Infinity): Buffer[] | undefined {
  const records: Buffer[] = [];
  let at = 0;
  while (at + LENGTH_BYTES <= joined.length && records.length < maxCount) {
    const start = at + LENGTH_BYTES;
    at = start + joined.readUInt32BE(at);
    records.push(joined.subarray(start, at));
  }
  return at === joined.length ? records : undefined;
}
