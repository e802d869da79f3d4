import { arrayLiteral, objectsLiteral } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { pageOf } from './key-dictionary.js';
import type { SeriesWrite } from './time-series-store.js';

interface Cell {
  readonly keyId: number;
  readonly write: SeriesWrite;
  readonly stored: string;
  readonly rank: number;
}

/** The newest cell of each key in one page of one entity. */
interface LatestRow {
  readonly entityId: Uuid;
  readonly tenantId: Uuid;
  readonly page: number;
  readonly cells: Cell[];
}

/** An upsert may touch each row only once, so a batch is merged here first. */
export class LatestRows {
  private readonly rows: LatestRow[] = [];
  private readonly byPage = new Map<number, Map<Uuid, LatestRow>>();

  add(cell: Cell): void {
    const { cells } = this.rowOf(cell.write, pageOf(cell.keyId));
    const at = cells.findIndex(({ keyId }) => keyId === cell.keyId);
    const held = at < 0 ? undefined : cells[at];
    if (held === undefined) cells.push(cell);
    else if (replaces(cell, held)) cells[at] = cell;
  }

  rowOf({ entityId, tenantId }: SeriesWrite, page: number): LatestRow {
    let entities = this.byPage.get(page);
    if (entities === undefined) this.byPage.set(page, (entities = new Map<Uuid, LatestRow>()));
    let row = entities.get(entityId);
    if (row === undefined) {
      entities.set(entityId, (row = { entityId, tenantId, page, cells: [] }));
      this.rows.push(row);
    }
    return row;
  }

  /** A query parameter for each column of `ts_latest`. */
  columns(): string[] {
    const { rows } = this;
    return [
      arrayLiteral(rows.map(({ entityId }) => entityId)),
      arrayLiteral(rows.map(({ page }) => page)),
      arrayLiteral(rows.map(({ tenantId }) => tenantId)),
      arrayLiteral(
        rows.map(({ cells }) =>
          cells.reduce((min, { rank }) => Math.min(min, rank), Number.MAX_SAFE_INTEGER),
        ),
      ),
      arrayLiteral(
        rows.map(({ cells }) =>
          cells.reduce((max, { rank }) => Math.max(max, rank), Number.MIN_SAFE_INTEGER),
        ),
      ),
      objectsLiteral(rows.map(membersOf)),
    ];
  }
}

/** As `merge_latest` decides. */
function replaces({ write, rank }: Cell, held: Cell): boolean {
  if (write.ts === held.write.ts) return write.receivedUs >= held.write.receivedUs;
  return (rank - held.rank || write.ts - held.write.ts) > 0;
}

function membersOf({ cells }: LatestRow): string {
  let members = '';
  let stamped: SeriesWrite | undefined;
  let stamp = '';
  for (const { keyId, write, stored, rank } of cells) {
    // Neighbouring cells mostly come from one write, and its times are long to print.
    if (write !== stamped) stamp = `":[${(stamped = write).ts},${write.receivedUs},`;
    const end = rank === write.ts ? ']' : `,${rank}]`;
    members += `${members && ','}"${keyId}` + stamp + (stored + end);
  }
  return members;
}
