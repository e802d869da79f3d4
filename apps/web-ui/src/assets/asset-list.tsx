import { Box } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { idOrNull } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import { useApi } from '../api/queries.js';
import {
  ASSETS,
  bulkActions,
  CUSTOMER,
  DescriptionField,
  NAME,
  NameFields,
  ownedActions,
} from '../entities/owned.js';
import { EntityDialog } from '../entities/entity-dialog.js';
import { EntityField, EntityFilter, Row, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { CREATED, Empty, PagedList, useUrlState } from '../ui/index.js';

/** The assets of the given customer, or else all that the user may see. */
export function AssetList({
  ofCustomer,
  addButton,
}: {
  ofCustomer?: string;
  addButton?: ReactNode;
}): ReactNode {
  const user = useUser();
  const customerId = ofCustomer ?? idOrNull(user.customerId);
  const assetProfileId = useUrlState()[0].get('profile');
  return (
    <PagedList
      label="Assets"
      load={(link) =>
        customerId
          ? api.page('/api/customer/{customerId}/assetInfos', {
              ...link,
              assetProfileId,
              customerId,
            })
          : api.page('/api/tenant/assetInfos', { ...link, assetProfileId })
      }
      href={({ id }) => `/assets/${id.id}`}
      filters={<EntityFilter name="profile" label="Type" type="ASSET_PROFILE" />}
      columns={[
        NAME,
        { title: 'Type', sort: 'type', cell: ({ assetProfileName }) => assetProfileName },
        !customerId && CUSTOMER,
        CREATED,
      ]}
      actions={(asset) => ownedActions(ASSETS, asset, user, <AssetDialog asset={asset} />)}
      bulk={user.canManage && ((assets) => bulkActions(ASSETS, assets))}
      empty={
        <Empty
          icon={Box}
          title={assetProfileId ? 'No assets of this type' : 'No assets yet'}
          action={addButton}
        >
          An asset is a site, a building or a machine, to which devices are related.
        </Empty>
      }
    />
  );
}

type Draft = Body<'post', '/api/asset'>;

export function AssetDialog({ asset = {} }: { asset?: Draft }): ReactNode {
  const types = useApi('/api/assetProfile/names').data?.map(({ name }) => name) ?? [];
  const isNew = !asset.id;
  // Given only its name, the server finds the profile, or makes it.
  const save = (draft: Draft): Promise<{ id: { id: string } }> =>
    api.post('/api/asset', {}, { ...draft, assetProfileId: null });
  return (
    <EntityDialog noun="asset" initial={asset} save={save} pageOf={(id) => `/assets/${id}`}>
      {(form) => (
        <>
          <NameFields name={form.at('name')} label={form.at('label')} />
          <Row>
            <TextField
              label="Type"
              placeholder="default"
              description="The name of its profile. A new name makes one."
              suggestions={types}
              of={form.at('type')}
            />
            {isNew && (
              <EntityField
                label="Customer"
                type="CUSTOMER"
                placeholder="None"
                of={form.at('customerId')}
              />
            )}
          </Row>
          <DescriptionField of={form} />
        </>
      )}
    </EntityDialog>
  );
}
