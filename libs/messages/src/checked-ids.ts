import { type EntityId, isEntityType, isUuid, type Uuid } from '@thornbill/model';
import { NewerRecordError } from './newer-records.js';

// Protobuf reads many stray bytes as a message of defaults. These checks refuse it at the door.

export function uuidOf(text: string): Uuid {
  if (!isUuid(text)) throw new Error('An id in the record is not a UUID');
  return text;
}

export function optionalUuidOf(text: string): Uuid | undefined {
  return text === '' ? undefined : uuidOf(text);
}

export function entityIdOf(entityType: string, id: string): EntityId {
  const uuid = uuidOf(id);
  if (isEntityType(entityType)) return { entityType, id: uuid };
  throw /^[A-Z][A-Z_]+$/.test(entityType)
    ? new NewerRecordError(`the entity type ${entityType}`)
    : new Error('The record names no entity type');
}
