import protobuf from 'protobufjs/minimal.js';

/**
 * A record that an older reader would misunderstand sets `min_format`, and the release that writes
 * it raises this. A new field that is safe to ignore, or a new member of a `oneof`, needs neither.
 */
export const RECORD_FORMAT = 1;

/** The record is sound, but of a kind that only a newer release knows. It must be left for one. */
export class NewerRecordError extends Error {
  constructor(what: string) {
    super(`The record needs a newer Thornbill: it has ${what}`);
  }
}

/** Stray bytes can read as any number, so the format counts only up to here. */
const LAST_FORMAT = 100;

export function checkFormat({ minFormat }: { minFormat: number }): void {
  if (minFormat > LAST_FORMAT) throw new Error('The record names no format');
  if (minFormat > RECORD_FORMAT) throw new NewerRecordError(`the format ${minFormat}`);
}

/** For a record whose `oneof` is empty. A member that we do not know is a field that we do not know. */
export function missingKindError(
  generated: { decode(reader: protobuf.Reader): { $unknowns?: Uint8Array[] | undefined } },
  bytes: Uint8Array,
): Error {
  const reader = protobuf.Reader.create(bytes);
  reader.discardUnknown = false;
  return generated.decode(reader).$unknowns === undefined
    ? new Error('The record holds nothing known')
    : new NewerRecordError('an unknown kind');
}
