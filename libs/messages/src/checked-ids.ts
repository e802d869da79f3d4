import { type EntityId, isEntityType, isUuid, type Uuid } from '@thornbill/model';

// Protobuf reads many stray bytes as a message of defaults. These checks refuse it at the door.

export function uuidOf(text: string): Uuid {
  if (!isUuid(text)) throw new Error('An id in the record is not a UUID');
  return text;
}

export function optionalUuidOf(text: string): Uuid | undefined {
  return text === '' ? undefined : uuidOf(text);
}

export function entityIdOf(entityType: string, id: string): EntityId {
  if (!isEntityType(entityType)) throw new Error('The record names no known entity type');
  return { entityType, id: uuidOf(id) };
}
