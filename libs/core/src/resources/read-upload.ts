import { MAX_RESOURCE_BYTES } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { checkStorable } from '../rest/input-pipe.js';
import { type FilePart, readFilePart } from '../rest/read-file-part.js';

/** The part `file`, and the fields of the form. They may also be in the query. */
export async function readUpload<Shape extends z.ZodRawShape>(
  request: FastifyRequest,
  shape: Shape,
): Promise<Omit<FilePart, 'fields'> & { fields: z.output<z.ZodObject<Shape>> }> {
  const { fields, ...file } = await readFilePart(request.raw, MAX_RESOURCE_BYTES);
  const given = Object.entries({ ...(request.query as object), ...fields });
  checkStorable(given, 0);
  const filled = Object.fromEntries(given.filter(([, value]) => value !== ''));
  const { data, error } = z.object(shape).safeParse(filled);
  if (error) throw new BadInputError(z.prettifyError(error));
  return { ...file, fields: data };
}
