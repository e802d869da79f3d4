import { type Database, isDataFault, type Transaction } from '@thornbill/database';
import { BadInputError } from '@thornbill/model';
import { isRefusal } from './errors.js';

const BATCH_SIZE = 500;

/**
 * Saves items in order, many to a transaction. A batch that is refused is halved until the item
 * at fault stands alone, and its error takes the place of its result.
 */
export async function inBatches<Item, Result>(
  database: Database,
  items: readonly Item[],
  saveAll: (transaction: Transaction, batch: readonly Item[]) => Promise<Result[]>,
): Promise<(Result | Error)[]> {
  const results: (Result | Error)[] = [];
  let size = BATCH_SIZE;
  while (results.length < items.length) {
    const batch = items.slice(results.length, results.length + size);
    try {
      results.push(...(await database.transaction((transaction) => saveAll(transaction, batch))));
      size = Math.min(size * 2, BATCH_SIZE);
    } catch (error) {
      if (!isRefusal(error) && !isDataFault(error)) throw error;
      size = Math.ceil(batch.length / 2);
      if (batch.length > 1) continue;
      results.push(isRefusal(error) ? error : new BadInputError('A value cannot be stored'));
    }
  }
  return results;
}
