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
import { EntityField, EntityFilter, FormDialog, Row, TextField } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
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
  const save = async (draft: Draft): Promise<void> => {
    // Given only its name, the server finds the profile, or makes it.
    const { id } = await api.post('/api/asset', {}, { ...draft, assetProfileId: null });
    if (isNew) navigate(`/assets/${id.id}`);
  };
  return (
    <FormDialog
      title={isNew ? 'Add asset' : 'Edit asset'}
      verb={isNew ? 'Add asset' : 'Save'}
      size="lg"
      initial={asset}
      save={save}
    >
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
    </FormDialog>
  );
}
