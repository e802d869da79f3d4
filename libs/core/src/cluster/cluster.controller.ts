import { Controller, Get } from '@nestjs/common';
import { Discovery, PartitionService } from '@thornbill/discovery';
import { partitionNames, Queue } from '@thornbill/queue';
import { withTimeout } from '@thornbill/runtime';
import { z } from 'zod';
import { Allow, Returns } from '../rest/decorators.js';
import { ClusterQueues } from './cluster-queues.js';

const LAG_TIMEOUT_MS = 5000;

const clusterSchema = z.object({
  members: z.array(
    z.object({
      serviceId: z.string(),
      roles: z.array(z.string()).readonly(),
      transports: z.array(z.string()).readonly(),
      tenantId: z.string().nullable(),
    }),
  ),
  partitions: z.array(
    z.object({
      topic: z.string(),
      owner: z.string().nullable().describe('Null while no member can serve it.'),
      lag: z
        .number()
        .nullable()
        .describe('Messages not yet committed. Null if the broker is away.'),
    }),
  ),
});

/** The cluster as this tb-core sees it. */
@Controller('api/cluster')
export class ClusterController {
  constructor(
    private readonly discovery: Discovery,
    private readonly partitions: PartitionService,
    private readonly queues: ClusterQueues,
    private readonly broker: Queue,
  ) {}

  @Get()
  @Allow('SYS_ADMIN')
  @Returns(clusterSchema)
  async get(): Promise<z.input<typeof clusterSchema>> {
    const queues = await this.queues.all();
    const lags = await withTimeout(
      this.broker.backlog(queues.flatMap(partitionNames)),
      LAG_TIMEOUT_MS,
      'Reading lag',
    ).catch(() => undefined);
    return {
      members: this.discovery.members
        .map(({ serviceId, roles, transports, tenantId = null }) => ({
          serviceId,
          roles,
          transports,
          tenantId,
        }))
        .sort((a, b) => a.serviceId.localeCompare(b.serviceId)),
      partitions: queues.flatMap((queue) => {
        const owners = this.partitions.ownersOf(queue);
        return partitionNames(queue).map((topic, index) => ({
          topic,
          owner: owners[index] ?? null,
          lag: lags?.get(topic) ?? null,
        }));
      }),
    };
  }
}
