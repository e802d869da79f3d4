import { Feature } from '@thornbill/entities';
import { EventRecorder } from './event-recorder.js';
import { EventService } from './event.service.js';
import { createEvents } from './migrations/create-events.js';

export * from './event-recorder.js';
export * from './event.js';
export * from './event.service.js';

export const eventsFeature = new Feature({
  tables: [{ table: 'event', deletion: 'purge', onTransfer: { deleteBy: 'entity_id' } }],
  migrations: [createEvents],
  services: [EventRecorder, EventService],
});
