import type { SecretStore } from './key-rotation.js';
import { SecretBox } from './secret-box.js';

interface SealedColumn {
  /** Its column `secrets` holds what a `SecretBox` of this purpose has sealed, or null. */
  readonly table: string;
  readonly purpose: string;
  /** SQL on a row: the words that name its secret, should that be lost. */
  readonly nameSql: string;
}

export function resealColumn({ table, purpose, nameSql }: SealedColumn): SecretStore {
  return async (transaction, oldKey, newKey) => {
    const rows = await transaction.query<{ place: string; name: string; secrets: Buffer }>(
      `SELECT ctid::text AS place, ${nameSql} AS name, secrets FROM ${table} WHERE secrets IS NOT NULL ORDER BY 2 FOR UPDATE`,
    );
    const [oldBox, newBox] = [
      oldKey && new SecretBox(oldKey, purpose),
      new SecretBox(newKey, purpose),
    ];
    for (const { place, secrets } of rows) {
      await transaction.query(`UPDATE ${table} SET secrets = $2 WHERE ctid = $1::tid`, [
        place,
        oldBox ? newBox.seal(oldBox.open(secrets)) : null,
      ]);
    }
    return oldKey ? [] : rows.map(({ name }) => name);
  };
}
