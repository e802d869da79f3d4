import type { Sql, Transaction } from '@thornbill/database';
import { subtle } from 'node:crypto';
import { StaleVersionError } from '../common/errors.js';
import { type Resource, resourceKind } from './resource.js';

const PIECE_BYTES = 128 * 1024;

/** A resource's file, or an image's preview. */
export interface FileRef {
  /** The SHA-256, in hex. */
  readonly etag: string;
  readonly size: number;
}

export interface HashedFile extends FileRef {
  readonly bytes: Buffer;
}

export async function hashed(bytes: Buffer): Promise<HashedFile> {
  const digest = await subtle.digest('SHA-256', bytes);
  return { bytes, size: bytes.length, etag: Buffer.from(digest).toString('hex') };
}

export async function replaceFiles(
  transaction: Transaction,
  { id, tenantId }: Resource,
  files: readonly HashedFile[],
): Promise<void> {
  await transaction.query('DELETE FROM resource_piece WHERE resource_id = $1', [id]);
  for (const [etag, bytes] of new Map(files.map((file) => [file.etag, file.bytes]))) {
    for (let position = 0; position * PIECE_BYTES < bytes.length; position++) {
      const piece = bytes.subarray(position * PIECE_BYTES, (position + 1) * PIECE_BYTES);
      const row = [id, etag, position, tenantId, piece];
      await transaction.query('INSERT INTO resource_piece VALUES ($1, $2, $3, $4, $5)', row);
    }
  }
}

/** Pieces go by their file's hash, so a read that meets a replacement fails, and never mixes the two. */
export async function* piecesOf(
  sql: Sql,
  { id }: Resource,
  { etag, size }: FileRef,
): AsyncGenerator<Buffer> {
  for (let position = 0; position * PIECE_BYTES < size; position++) {
    const [piece] = await sql.query<{ bytes: Buffer }>(
      'SELECT bytes FROM resource_piece WHERE resource_id = $1 AND etag = $2 AND position = $3',
      [id, etag, position],
    );
    if (piece === undefined) throw new StaleVersionError(resourceKind.label);
    yield piece.bytes;
  }
}
