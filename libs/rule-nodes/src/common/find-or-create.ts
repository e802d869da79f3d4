import { AssetService, CustomerService, DeviceService, NO_CONTACT } from '@thornbill/entities';
import type { EntityId, EntityType, RuleMessage } from '@thornbill/model';
import type { Entities } from './entities.js';

/** Only a device, an asset or a customer can be created. `type` names the profile. */
export async function findOrCreate(
  entities: Entities,
  cause: RuleMessage,
  entityType: EntityType,
  name: string,
  type = '',
): Promise<EntityId> {
  const known = await entities.named(entityType, name);
  if (known !== undefined) return known;
  const draft = { name, type: type || null };
  try {
    if (entityType === 'DEVICE')
      await entities.call(DeviceService, (devices, scope) => devices.save(scope, draft));
    if (entityType === 'ASSET')
      await entities.call(AssetService, (assets, scope) => assets.save(scope, draft));
    if (entityType === 'CUSTOMER')
      await entities.call(CustomerService, (customers, scope) =>
        customers.save(scope, { ...NO_CONTACT, title: name, additionalInfo: null }),
      );
  } catch (error) {
    // Another message may have been first.
    const rival = await entities.named(entityType, name);
    if (rival === undefined) throw error;
    return rival;
  }
  const originator = await entities.getNamed(entityType, name);
  await entities.announce(
    cause,
    'ENTITY_CREATED',
    JSON.stringify(await entities.json(originator)),
    { originator },
  );
  return originator;
}
