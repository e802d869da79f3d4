import { Injectable } from '@nestjs/common';
import { arrayLiteral, Database } from '@thornbill/database';
import { PartitionService } from '@thornbill/discovery';
import { advisoryLock } from '@thornbill/entities';
import { BEFORE_ALL_IDS, type Uuid } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';

const IDS_PER_PAGE = 5000;

const UNPLACED = `
  (SELECT device_id AS id FROM device_partition WHERE layout < $1 ORDER BY layout LIMIT ${IDS_PER_PAGE}) UNION ALL
  (SELECT device_id FROM device_partition WHERE layout > $1 ORDER BY layout LIMIT ${IDS_PER_PAGE})`;

// A row that is locked is being deleted with its device.
const PLACE = `
  UPDATE device_partition SET layout = $1, partition = ($3::int[])[free.place]
  FROM (
    SELECT id, place FROM unnest($2::uuid[]) WITH ORDINALITY AS placed (id, place),
      LATERAL (SELECT FROM device_partition WHERE device_id = id FOR NO KEY UPDATE SKIP LOCKED) AS locked
  ) AS free WHERE device_id = free.id`;

const PAGE = `
  SELECT device_id AS id FROM device_partition WHERE layout = $1 AND partition = $2 AND device_id > $3
  ORDER BY device_id LIMIT ${IDS_PER_PAGE}`;

/** Which devices fall in a `tb_core` partition. It is stored, so that a new owner reads only its own. */
@Injectable()
export class DevicePartitions {
  private readonly partitions: number;
  /** What decides an id's partition. */
  private readonly layout: string;

  constructor(
    private readonly database: Database,
    private readonly partitionService: PartitionService,
    settings: Settings,
  ) {
    this.partitions = settings.TB_QUEUE_CORE_PARTITIONS;
    this.layout = `${settings.TB_QUEUE_PARTITIONS_HASH_FUNCTION_NAME}/${this.partitions}`;
  }

  /** In pages. It gives an empty one for each step that it takes before, so that its caller can stop. */
  async *idsIn(partition: number): AsyncGenerator<Uuid[]> {
    while (await this.database.retrying(() => this.placeSome())) yield [];
    for (let after: Uuid | undefined = BEFORE_ALL_IDS; after !== undefined;) {
      const values: unknown[] = [this.layout, partition, after];
      const rows = await this.database.retrying(() =>
        this.database.query<{ id: Uuid }>(PAGE, values),
      );
      yield rows.map(({ id }) => id);
      after = rows[IDS_PER_PAGE - 1]?.id;
    }
  }

  /** Of the devices that are new, or were placed under other settings. False if there were none. */
  private placeSome(): Promise<boolean> {
    return this.database.transaction(async (transaction) => {
      await advisoryLock(transaction, 'device partitions');
      const ids = (await transaction.query<{ id: Uuid }>(UNPLACED, [this.layout])).map(
        ({ id }) => id,
      );
      if (ids.length === 0) return false;
      const partitions = ids.map((id) => this.partitionService.partitionOf(id, this.partitions));
      await transaction.query(PLACE, [this.layout, arrayLiteral(ids), arrayLiteral(partitions)]);
      return true;
    });
  }
}
