import type { OtaUpload } from '@thornbill/entities';
import { BadInputError, toError, TooLargeError } from '@thornbill/model';
import type { IncomingMessage } from 'node:http';

export const MAX_PACKAGE_BYTES = 128 * 1024 * 1024;

type FilePart = Pick<OtaUpload, 'bytes' | 'fileName' | 'contentType'> & {
  readonly fields: Record<string, string>;
};

/** The part `file` of a multipart request, with the form's short fields. */
export async function readFilePart(request: IncomingMessage): Promise<FilePart> {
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
      limits: { fileSize: MAX_PACKAGE_BYTES, parts: 20, fieldSize: 1024 },
    });
    form.on('field', (name, value) => (fields[name] = value));
    form.on('file', (name, stream, fileName, _encoding, contentType) => {
      stream.on('error', reject);
      if (name !== 'file' || file !== undefined) return void stream.resume();
      file = { fileName: (fileName || 'file').replaceAll('\0', ''), contentType };
      stream.on('data', (chunk: Buffer) => chunks.push(chunk));
      stream.on('limit', () =>
        reject(new TooLargeError(`A package may have at most ${MAX_PACKAGE_BYTES} bytes`)),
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
