import { BadInputError, toError, TooLargeError } from '@thornbill/model';
import type { IncomingMessage } from 'node:http';

/** Of the largest kind, an OTA package. */
export const MAX_FILE_BYTES = 128 * 1024 * 1024;

export interface FilePart {
  readonly bytes: Buffer;
  readonly fileName: string;
  readonly contentType: string;
  readonly fields: Record<string, string>;
}

/** The part `file` of a multipart request, with the form's short fields. */
export async function readFilePart(
  request: IncomingMessage,
  maxBytes = MAX_FILE_BYTES,
): Promise<FilePart> {
  const { Busboy } = await import('@fastify/busboy');
  const type = request.headers['content-type'] ?? '';
  if (!/^multipart\/form-data/i.test(type))
    throw new BadInputError('Send the file as multipart/form-data');
  return new Promise<FilePart>((resolve, reject) => {
    const fields: Record<string, string> = {};
    const chunks: Buffer[] = [];
    let file: Omit<FilePart, 'bytes' | 'fields'> | undefined;
    const form = new Busboy({
      headers: { 'content-type': type },
      limits: { fileSize: maxBytes, parts: 20, fieldSize: 8192 },
    });
    form.on('field', (name, value) => (fields[name] = value));
    form.on('file', (name, stream, fileName, _encoding, contentType) => {
      stream.on('error', reject);
      if (name !== 'file' || file !== undefined) return void stream.resume();
      file = { fileName: (fileName || 'file').replaceAll('\0', ''), contentType };
      stream.on('data', (chunk: Buffer) => chunks.push(chunk));
      stream.on('limit', () =>
        reject(new TooLargeError(`A file may have at most ${maxBytes} bytes`)),
      );
    });
    form.on('finish', () =>
      file
        ? resolve({ ...file, fields, bytes: Buffer.concat(chunks) })
        : reject(new Error('it has no part named file')),
    );
    request.on('error', reject).pipe(form.on('error', reject));
  }).catch((error: unknown) => {
    throw error instanceof BadInputError
      ? error
      : new BadInputError(`The form cannot be read: ${toError(error).message}`);
  });
}
