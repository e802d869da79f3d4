import { randomBytes } from 'node:crypto';
import type { RestClient } from '../rest-client.js';
import { inParallel } from '../in-parallel.js';

export interface Member {
  readonly id: string;
  readonly token: string;
}

const IMPORT_ROWS = 5000;

/** Only the first `withIds` are looked up, which is all that calls need. */
export async function createFleet(
  rest: RestClient,
  size: number,
  withIds: number,
): Promise<Member[]> {
  const tokens = Array.from({ length: size }, () => randomBytes(10).toString('hex'));
  const mapping = {
    columns: [{ type: 'NAME' }, { type: 'ACCESS_TOKEN' }],
    delimiter: ',',
    header: false,
    update: false,
  };
  for (let start = 0; start < size; start += IMPORT_ROWS) {
    const file = tokens
      .slice(start, start + IMPORT_ROWS)
      .map((token) => `d${token},${token}`)
      .join('\n');
    const { errorsList } = await rest.post<{ errorsList: string[] }>('/api/device/bulk_import', {
      file,
      mapping,
    });
    if (errorsList[0] !== undefined) throw new Error(errorsList[0]);
  }
  const ids = await inParallel(
    tokens.slice(0, withIds),
    4,
    async (token) =>
      (await rest.get<{ id: { id: string } }>(`/api/tenant/device?deviceName=d${token}`)).id.id,
  );
  return tokens.map((token, index) => ({ token, id: ids[index] ?? '' }));
}
