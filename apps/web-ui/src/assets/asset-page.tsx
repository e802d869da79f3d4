import type { ReactNode } from 'react';
import type { EntityRef } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { fieldTabs } from '../calculated-fields/field-tabs.js';
import { EntityLink } from '../entities/entity-link.js';
import { OwnedPage } from '../entities/owned-page.js';
import { ASSETS } from '../entities/owned.js';
import { muteAction } from '../notifications/mutes/mute-dialog.js';
import { MutedTag } from '../notifications/mutes/muted-tag.js';
import { useUser } from '../shell/user.js';
import { Loaded, useIdParam } from '../ui/index.js';
import { AssetDialog } from './asset-list.js';

export default function AssetPage(): ReactNode {
  const user = useUser();
  const entity: EntityRef = { entityType: 'ASSET', id: useIdParam() };
  return (
    <Loaded from={useApi('/api/asset/info/{assetId}', { assetId: entity.id })}>
      {(asset) => (
        <OwnedPage
          kind={ASSETS}
          entity={entity}
          row={asset}
          list={{ label: 'Assets', href: '/assets' }}
          editor={<AssetDialog asset={asset} />}
          facts={{
            Type: <EntityLink entity={asset.assetProfileId} name={asset.assetProfileName} />,
          }}
          status={<MutedTag of={[asset.id, asset.assetProfileId, asset.customerId]} />}
          actions={[user.canManage && muteAction('ASSET', entity)]}
          tabs={user.isTenantAdmin ? fieldTabs(entity, asset.assetProfileId) : []}
        />
      )}
    </Loaded>
  );
}
